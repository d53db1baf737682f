import type { Catalogue } from './catalogue';

export const options = {
  options_atOnce: { en: 'Changes apply at once.', zh_CN: '更改立即生效。' },
  options_add: { en: 'Add', zh_CN: '添加' },
  options_seconds: { en: 'sec', zh_CN: '秒' },
  options_days: { en: 'day | days', zh_CN: '天' },
  options_badNumber: {
    en: 'Enter a whole number from $1 to $2. It is still set to $3.',
    zh_CN: '请输入 $1 到 $2 之间的整数。当前设置仍为 $3。',
  },
  options_tooLong: {
    en: 'Too long to save. Use at most $1 characters.',
    zh_CN: '内容过长，无法保存。最多 $1 个字符。',
  },
  options_sessions: { en: '$1 session | $1 sessions', zh_CN: '$1 个会话' },
  options_noHistory: { en: 'No history', zh_CN: '暂无历史记录' },
  options_deleteDetail: { en: '$1 will be deleted. This cannot be undone.', zh_CN: '将删除 $1。此操作无法撤销。' },
  options_historyFault: {
    en: 'History could not be opened, and nothing in it was changed. Restarting the browser may help.',
    zh_CN: '无法打开历史记录，其内容未被更改。可以尝试重启浏览器。',
  },

  options_section_sites: { en: 'Sites', zh_CN: '网站' },
  options_about_sites: {
    en: 'Waitlight is on by itself for localhost, on any port. Elsewhere it waits for you to turn it on.',
    zh_CN: 'Waitlight 在 localhost 的任意端口上自动开启；其他网站需要你手动开启。',
  },
  options_addSite: { en: 'Add a site', zh_CN: '添加网站' },
  options_addSiteHint: {
    en: 'Waitlight reads its agent traffic, and keeps names and times, never content. Reload its open tabs afterwards.',
    zh_CN: 'Waitlight 会读取其智能体通信，只保存名称和时间，绝不保存内容。添加后请刷新已打开的标签页。',
  },
  options_badSite: {
    en: 'Enter one site’s address, such as chat.example.com or http://192.168.1.5:3000, or a port of localhost.',
    zh_CN: '请输入单个网站的地址，例如 chat.example.com 或 http://192.168.1.5:3000，或 localhost 的端口号。',
  },
  options_siteRefused: {
    en: 'The browser did not allow access to $1, so it stays off.',
    zh_CN: '浏览器未允许访问 $1，因此仍处于停用状态。',
  },
  options_forgetButton: { en: 'Forget the picked button', zh_CN: '忘记所选按钮' },
  options_forgetPill: { en: 'Reset the pill’s position', zh_CN: '重置状态条位置' },
  options_deleteSite: { en: 'Delete history…', zh_CN: '删除历史记录…' },
  options_deleteSiteAsk: { en: 'Delete the history of $1?', zh_CN: '要删除 $1 的历史记录吗？' },
  options_removeSite: { en: 'Remove from the list', zh_CN: '从列表中移除' },
  options_resetSite: { en: 'Remove, and be on by default', zh_CN: '移除并恢复默认开启' },

  options_section_alerts: { en: 'Alerts', zh_CN: '提醒' },
  options_about_alerts: {
    en: 'The toolbar icon shows the most urgent state across all tabs.',
    zh_CN: '工具栏图标显示所有标签页中最紧急的状态。',
  },
  legend_needsYou: { en: 'Needs you', zh_CN: '需要你' },
  legend_failed: { en: 'Failed or lost', zh_CN: '失败或失去联系' },
  legend_finished: { en: 'Finished, unseen', zh_CN: '已完成，未查看' },
  legend_working: { en: 'Working', zh_CN: '工作中' },
  options_notify: { en: 'Notify me when…', zh_CN: '在以下情况通知我' },
  options_markTabs: { en: 'Mark the icons of hidden tabs', zh_CN: '在后台标签页的图标上加标记' },
  options_notifyHint: {
    en: 'Only while you are not looking at that session. A click takes you to it.',
    zh_CN: '仅在你没有查看该会话时通知。点击通知即可前往该会话。',
  },
  options_notifyNeedsYou: { en: 'An agent needs an approval or an answer', zh_CN: '智能体需要批准或回答' },
  options_sound: { en: 'Play a sound with it', zh_CN: '同时播放提示音' },
  options_remind: { en: 'Remind me once, after 5 minutes', zh_CN: '5 分钟后再提醒一次' },
  options_notifyFailed: { en: 'A run fails, or its agent dies', zh_CN: '运行失败，或智能体中途失去联系' },
  options_notifyFinished: { en: 'A long run finishes', zh_CN: '长时间的运行完成' },
  options_longRunSeconds: { en: 'Long means at least', zh_CN: '运行时长至少为' },
  options_notifyQuiet: { en: 'A run shows no activity', zh_CN: '运行没有任何活动' },
  options_quietSeconds: { en: 'After a silence of', zh_CN: '持续无活动达到' },
  options_notifyRefused: {
    en: 'The browser did not allow notifications. Switch this on to be asked again.',
    zh_CN: '浏览器未允许通知。再次开启此项可重新授权。',
  },
  options_try: { en: 'Send a test', zh_CN: '发送测试通知' },
  options_tryHint: {
    en: 'If nothing appears, let your browser notify you in the system’s settings.',
    zh_CN: '如果没有出现通知，请在系统设置中允许浏览器发送通知。',
  },
  options_trySample: { en: 'Notifications work.', zh_CN: '通知功能正常。' },

  options_section_appearance: { en: 'Appearance', zh_CN: '外观' },
  options_about_appearance: { en: 'What you see on the agent’s page.', zh_CN: '智能体页面上的显示效果。' },
  options_fullHeat: { en: 'Time to full heat', zh_CN: '颜色最满所需时间' },
  options_fullHeatHint: { en: 'Raise it for a model that thinks for long.', zh_CN: '如果模型思考时间较长，可以调高。' },
  options_ramp: { en: 'Colour-blind-safe colours', zh_CN: '色觉友好配色' },
  options_rampHint: { en: 'Blue to yellow, with no red.', zh_CN: '由蓝到黄，不使用红色。' },
  options_cards: { en: 'Tool cards', zh_CN: '工具卡片' },
  options_cardsHint: {
    en: 'A card beside the model button for each tool call.',
    zh_CN: '每次调用工具时，在模型按钮旁显示一张卡片。',
  },

  options_section_tools: { en: 'Tools', zh_CN: '工具' },
  options_about_tools: {
    en: 'Give a tool a friendly label, and words for when it is slow or fails.',
    zh_CN: '为工具设置易懂的名称，以及缓慢或失败时的提示语。',
  },
  options_addTool: { en: 'Add a tool', zh_CN: '添加工具' },
  options_addToolHint: { en: 'By the exact name that the agent calls.', zh_CN: '请填写智能体调用时使用的准确名称。' },
  options_badTool: { en: 'Enter the tool’s name.', zh_CN: '请输入工具名称。' },
  options_seenTools: { en: 'Seen lately:', zh_CN: '最近出现：' },
  options_tool_label: { en: 'Label', zh_CN: '显示名称' },
  options_tool_waitMessage: { en: 'Wait message', zh_CN: '等待提示' },
  options_tool_waitDelay: { en: 'Show the wait message after', zh_CN: '等待提示的延迟' },
  options_tool_errorMessage: { en: 'Error message', zh_CN: '出错提示' },
  options_example_label: { en: 'e.g. Searching the web', zh_CN: '例如：搜索网页' },
  options_example_waitMessage: { en: 'e.g. Still looking, one moment', zh_CN: '例如：仍在查找，请稍候' },
  options_example_errorMessage: { en: 'e.g. The search did not work', zh_CN: '例如：搜索没有成功' },
  options_removeTool: { en: 'Remove', zh_CN: '移除' },
  options_removeToolAsk: { en: 'Remove $1?', zh_CN: '要移除 $1 吗？' },
  options_removeToolDetail: {
    en: 'Its label and messages will be deleted. Its history stays.',
    zh_CN: '其显示名称和提示语将被删除，历史记录会保留。',
  },
  options_speak: { en: 'Speak wait and error messages', zh_CN: '朗读等待和出错提示' },
  options_speakHint: {
    en: 'Only with a voice on this computer. Online voices are never used.',
    zh_CN: '只使用本机语音，绝不使用在线语音。',
  },
  options_noVoice: {
    en: 'This browser has no local voice, so nothing will be spoken.',
    zh_CN: '此浏览器没有本机语音，因此不会朗读。',
  },

  options_section_data: { en: 'Your data', zh_CN: '你的数据' },
  options_about_data: {
    en: 'History holds names, outcomes and times. It stays in this browser unless you export it.',
    zh_CN: '历史记录只包含名称、结果和时间。除非你导出，否则不会离开此浏览器。',
  },
  options_pause: { en: 'Pause recording', zh_CN: '暂停记录' },
  options_pauseHint: {
    en: 'Colours and alerts go on, and nothing is added to history.',
    zh_CN: '颜色和提醒照常工作，但不会写入历史记录。',
  },
  options_retention: { en: 'Keep history for', zh_CN: '历史记录保留时间' },
  options_retentionHint: {
    en: 'Older runs are deleted. 0 keeps them for ever.',
    zh_CN: '更早的运行会被删除。填 0 表示永久保留。',
  },
  options_retentionForEver: {
    en: '0 means for ever: nothing is deleted by age.',
    zh_CN: '0 表示永久保留，不会按时间删除。',
  },
  options_shortenAsk: {
    en: 'Keep history for only $1 day? | Keep history for only $1 days?',
    zh_CN: '历史记录只保留 $1 天吗？',
  },
  options_shortenHint: {
    en: 'Not saved yet. Press Enter to keep history for less time.',
    zh_CN: '尚未保存。按 Enter 键以缩短保留时间。',
  },
  options_shortenLater: {
    en: 'No run is that old yet. Each will be deleted when it is.',
    zh_CN: '目前没有超过该时间的运行。之后到期的运行会被删除。',
  },
  options_shorten: { en: 'Shorten', zh_CN: '缩短' },
  options_titles: { en: 'Remember tab titles', zh_CN: '记住标签页标题' },
  options_titlesHint: {
    en: 'Keeps them after the browser quits. They tell old sessions apart, but can echo your prompts. Switching this off forgets all but imported ones.',
    zh_CN:
      '退出浏览器后仍保留标题。标题便于区分以往的会话，但可能包含提示词的内容。关闭后会清除已记住的标题（导入的除外）。',
  },
  options_space: { en: 'Space used', zh_CN: '已用空间' },
  options_deleteAll: { en: 'Delete everything…', zh_CN: '全部删除…' },
  options_deleteAllAsk: { en: 'Delete all history?', zh_CN: '要删除全部历史记录吗？' },
} satisfies Catalogue;
