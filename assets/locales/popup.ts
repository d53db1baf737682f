import type { Catalogue } from './catalogue';

export const popup = {
  popup_history: { en: 'History', zh_CN: '历史' },
  popup_boardHint: { en: 'Open the full-page board', zh_CN: '打开整页看板' },
  popup_thisTab: { en: 'This tab', zh_CN: '当前标签页' },
  popup_otherTab: { en: 'Another tab', zh_CN: '其他标签页' },
  popup_pick: { en: 'Pick the model button', zh_CN: '选取模型按钮' },
  popup_latest: { en: 'Latest session', zh_CN: '最近的会话' },
  popup_live: { en: 'In open tabs', zh_CN: '已打开的标签页' },
  popup_goTo: { en: 'Go to $1', zh_CN: '前往“$1”' },
  popup_panel: { en: 'Open the side panel', zh_CN: '打开侧边栏' },
  panel_empty: { en: 'No live sessions', zh_CN: '没有进行中的会话' },
  panel_emptyHint: {
    en: 'Send a prompt in any tab. Its session is listed here, with those that need you first.',
    zh_CN: '在任一标签页发送一条提示，它的会话就会列在这里，需要你的排在最前。',
  },
  status_failedEarlier: { en: 'An earlier run failed', zh_CN: '此前有一次运行失败' },
  popup_onFor: { en: 'On for $1', zh_CN: '已对 $1 开启' },
  popup_turnOff: { en: 'Turn off', zh_CN: '停用' },
  popup_turnOffFor: { en: 'Turn off for $1', zh_CN: '对 $1 停用' },
  popup_kept: { en: 'History kept for $1 day | History kept for $1 days', zh_CN: '历史保留 $1 天' },
  popup_keptAlways: { en: 'History kept until deleted', zh_CN: '历史保留至手动删除' },
  popup_emptyNext: {
    en: 'Open an agent’s page and send a prompt. Waitlight is already on for localhost; on any other site, open this popup to turn it on.',
    zh_CN: '打开智能体页面并发送一条提示。Waitlight 默认对 localhost 开启；在其他网站上，打开此弹窗即可开启。',
  },
  popup_emptyPromise: {
    en: 'Each run will appear here as a timeline of where its time went.',
    zh_CN: '每次运行都会以时间线的形式显示在这里，说明时间花在了哪里。',
  },

  popup_earlierSessions: { en: 'Show earlier sessions', zh_CN: '显示更早的会话' },
  popup_earlierRuns: { en: 'Show earlier runs ($1)', zh_CN: '显示更早的运行（$1）' },
  popup_earlierCalls: { en: 'Show earlier calls ($1)', zh_CN: '显示更早的调用（$1）' },
  popup_toParent: { en: 'Subagent: back to its parent', zh_CN: '子智能体：返回上级会话' },
  popup_calls: { en: 'Calls', zh_CN: '调用' },
  popup_noStart: { en: 'start not seen', zh_CN: '未见开始' },
  popup_tooLong: { en: '$1 steps: open it on the board', zh_CN: '共 $1 个步骤：在看板中打开' },
  popup_timeline: { en: 'Timeline of $1', zh_CN: '时长 $1 的时间线' },

  notice_off: { en: 'Waitlight is off for $1', zh_CN: 'Waitlight 未对 $1 开启' },
  notice_offText: {
    en: 'Once on, it reads this site’s agent traffic and keeps, in this browser only, tool and model names, outcomes, times and token counts: never prompts, answers or results.',
    zh_CN:
      '开启后，它会读取此网站的智能体通信，并仅在本浏览器中保存工具和模型名称、成败、时间及 token 数，绝不保存提示、回答或工具结果。',
  },
  notice_offAction: { en: 'Turn on for this site', zh_CN: '对此网站开启' },
  notice_refused: {
    en: 'The browser did not give permission, so it is still off.',
    zh_CN: '浏览器未授予权限，因此仍处于关闭状态。',
  },
  notice_frames: { en: 'Is the chat in a frame from another site?', zh_CN: '对话是否位于来自其他网站的框架中？' },
  notice_frameOff: { en: 'Waitlight is off for the frame from $1', zh_CN: 'Waitlight 未对来自 $1 的框架开启' },
  notice_frameAction: { en: 'Turn on for this frame’s site', zh_CN: '对此框架的网站开启' },
  notice_reload: { en: 'This tab needs a reload', zh_CN: '此标签页需要重新加载' },
  notice_reloadText: {
    en: 'The page was open before Waitlight started on it, so earlier connections cannot be seen, and their runs are inferred.',
    zh_CN: '此页面在 Waitlight 启动之前就已打开，因此看不到更早建立的连接，其运行只能推断。',
  },
  notice_reloadAction: { en: 'Reload tab', zh_CN: '重新加载' },
  notice_quiet: { en: 'No agent traffic yet', zh_CN: '尚无智能体通信' },
  notice_quietText: {
    en: 'Waitlight is watching this tab. Send a prompt to see its run here.',
    zh_CN: 'Waitlight 正在关注此标签页。发送一条提示，即可在这里看到它的运行。',
  },
  notice_ready: { en: 'Agent found, no run yet', zh_CN: '已发现智能体，尚无运行' },
  notice_readyText: {
    en: 'Send a prompt in this tab to see its run here.',
    zh_CN: '在此标签页发送一条提示，即可在这里看到它的运行。',
  },
  notice_outdated: { en: 'Version not understood yet', zh_CN: '暂不支持此版本' },
  notice_outdatedText: {
    en: 'Runs of this harness are inferred, so alerts may be missed. The diagnostics, for a report, hold no content.',
    zh_CN: '此应用的运行由页面推断，可能漏掉提醒。诊断信息可用于反馈，不含对话内容。',
  },
  notice_copy: { en: 'Copy diagnostics', zh_CN: '复制诊断信息' },
  notice_copied: { en: 'Copied', zh_CN: '已复制' },
  notice_unrecognised: { en: 'Alerts may be missed', zh_CN: '可能漏掉提醒' },
  notice_unrecognisedText: {
    en: 'Waitlight cannot read this page’s traffic, and goes only by how it looks. It may miss an approval or an ending, above all in a hidden tab or another chat. If the page is yours, have it announce its state: see docs/home-made.md in Waitlight’s source.',
    zh_CN:
      'Waitlight 无法读取此页面的通信，只能根据页面外观推断，可能漏掉审批或结束，标签页隐藏或切换到其他对话时尤其如此。如果这是你的页面，可让它主动通告状态：参见 Waitlight 源码中的 docs/home-made.md。',
  },
  notice_button: { en: 'Model button not found', zh_CN: '未找到模型按钮' },
  notice_buttonText: {
    en: 'A pill stands in for it. Click the button once, and Waitlight will remember it.',
    zh_CN: '暂以胶囊标签代替。点选一次该按钮，Waitlight 便会记住它。',
  },
  notice_buttonAction: { en: 'Pick the button', zh_CN: '选取按钮' },
  notice_limit: { en: 'Part of this tab’s traffic was skipped', zh_CN: '已跳过此标签页的部分通信' },
  notice_oversize: {
    en: 'A message was larger than $1 MB, so a step may be missing from the timeline. To see such steps, have the tool return less.',
    zh_CN: '有一条消息超过 $1 MB，时间线中可能缺少步骤。如需看到这类步骤，请让工具少返回一些内容。',
  },
  notice_flooded: {
    en: 'The page sent more than $1 events in a second, so steps may be missing from the timeline. If it goes on, reload the tab or turn this site off.',
    zh_CN: '页面在一秒内发送了超过 $1 个事件，时间线中可能缺少步骤。如果持续如此，请重新加载标签页或对此网站停用。',
  },
  notice_backlog: {
    en: 'More than $1 events were waiting to be saved, and later ones were dropped. If it goes on, reload the tab or turn this site off.',
    zh_CN: '等待保存的事件超过 $1 个，之后的已被丢弃。如果持续如此，请重新加载标签页或对此网站停用。',
  },
  notice_calls: {
    en: 'A run had more than $1 calls or questions open at once, and the rest may be missing from the timeline. To see them all, run fewer at a time.',
    zh_CN: '一次运行中同时进行的调用或提问超过 $1 个，其余的可能不在时间线中。如需全部看到，请减少同时进行的数量。',
  },
  notice_sessions: {
    en: 'More sessions were running here than Waitlight follows in one tab (at most $1), so the least active may read as “End not seen”. To see them all, run fewer at a time.',
    zh_CN:
      '此处同时运行的会话超出了 Waitlight 在一个标签页中能跟踪的数量（最多 $1 个），最不活跃的可能显示为“未见结束”。如需全部看到，请减少同时运行的数量。',
  },
  notice_name: {
    en: 'A name was longer than $1 characters, so it was cut short or its step was skipped. To see it whole, give the tool or model a shorter one.',
    zh_CN: '有名称超过 $1 个字符，已被截短，或其步骤已被跳过。如需完整显示，请为工具或模型使用更短的名称。',
  },
  notice_shortage: {
    en: 'New runs on $1 are not being saved',
    zh_CN: '$1 上的新运行未被保存',
  },
  notice_siteBytes: {
    en: 'This site has used its $1 MB of history. Nothing was deleted. Delete its history or shorten retention in the options.',
    zh_CN: '此网站已用完其 $1 MB 历史空间，未删除任何内容。请在选项中删除它的历史或缩短保留时间。',
  },
  notice_siteSessions: {
    en: 'This site has reached $1 sessions, so no more are added. Nothing was deleted. Delete its history or shorten retention in the options.',
    zh_CN: '此网站已达到 $1 个会话，不再新增，未删除任何内容。请在选项中删除它的历史或缩短保留时间。',
  },
  notice_pool: {
    en: 'Pages that you have never clicked or typed in share one allowance of history, and it is used up. Click in this one to give it its own.',
    zh_CN: '你从未点击或输入过的页面共用一份历史额度，现已用完。在此页面中点击一下，它便会获得自己的额度。',
  },
  notice_paused: { en: 'Recording is paused', zh_CN: '记录已暂停' },
  notice_pausedText: {
    en: 'Live state still shows, but new runs are not saved.',
    zh_CN: '仍会显示实时状态，但不会保存新的运行。',
  },
  notice_resume: { en: 'Resume', zh_CN: '恢复' },
  notice_private: { en: 'Private window', zh_CN: '隐私窗口' },
  notice_privateText: {
    en: 'Runs show on the page itself, and are never saved or listed here.',
    zh_CN: '运行只显示在页面上，绝不会保存或在此列出。',
  },
  notice_fault: { en: 'History is not being saved', zh_CN: '历史未被保存' },
  notice_fault_full: {
    en: 'Storage is full. Delete old sessions, or free some disk space.',
    zh_CN: '存储空间已满。请删除旧会话或释放磁盘空间。',
  },
  notice_fault_newer: {
    en: 'A newer Waitlight wrote this history, and it is left intact. Update Waitlight to use it.',
    zh_CN: '此历史由更新版本的 Waitlight 写入，已原样保留。请更新 Waitlight 后使用。',
  },
  notice_fault_unavailable: {
    en: 'Waitlight’s database would not open, or does not answer. Open tabs keep their runs and try again. Restarting the browser may help.',
    zh_CN: 'Waitlight 的数据库无法打开或没有响应。已打开的标签页会保留其运行并重试。重启浏览器或可解决。',
  },
} satisfies Catalogue;
