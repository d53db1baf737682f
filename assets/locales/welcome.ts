import type { Catalogue } from './catalogue';

export const welcome = {
  welcome_title: { en: 'Welcome to Waitlight', zh_CN: '欢迎使用 Waitlight' },
  welcome_colours: { en: 'What the colours mean', zh_CN: '颜色的含义' },
  welcome_coloursAbout: {
    en: 'While you wait for the model, the page’s model button warms up. It never guesses how long is left.',
    zh_CN: '等待模型时，页面上的模型按钮会逐渐升温。它从不猜测还要等多久。',
  },
  welcome_state_tool: { en: 'The model has handed over to a tool.', zh_CN: '模型已交由工具执行。' },
  welcome_state_approval: { en: 'The agent waits for your approval or answer.', zh_CN: '智能体正在等你批准或回答。' },
  welcome_state_disconnected: { en: 'The page no longer hears from the agent.', zh_CN: '页面已收不到智能体的消息。' },
  welcome_next: { en: 'Get started', zh_CN: '开始使用' },
  welcome_step_pin: { en: 'Pin the icon', zh_CN: '固定图标' },
  welcome_how_pin: {
    en: 'Find it in the browser’s extensions menu. It shows where each run’s time went.',
    zh_CN: '打开浏览器的扩展程序菜单并固定 Waitlight。点击图标即可查看每次运行的时间花在哪里。',
  },
  welcome_step_open: { en: 'Send a prompt', zh_CN: '发送提示词' },
  welcome_how_open: {
    en: 'An agent on localhost needs no set-up. If its tab is open already, reload it first.',
    zh_CN: 'localhost 上的智能体无需任何设置。如果其标签页已经打开，请先刷新。',
  },
  welcome_step_elsewhere: { en: 'Add other sites', zh_CN: '添加其他网站' },
  welcome_how_elsewhere: {
    en: 'On any other site, click the icon and choose “Turn on for this site”.',
    zh_CN: '在其他网站上，点击图标并选择“对此网站开启”。',
  },
  welcome_away: { en: 'Look away', zh_CN: '放心切走' },
  welcome_privacy: { en: 'What is kept', zh_CN: '会保存什么' },
  welcome_reads: {
    en: 'On sites where it is on, Waitlight reads the page’s traffic inside the page, to tell what the agent is doing. It sends nothing anywhere.',
    zh_CN: '在已开启的网站上，Waitlight 在页面内部读取通信，以判断智能体正在做什么。它不会向任何地方发送数据。',
  },
  welcome_keptFor: {
    en: 'Kept in this browser for $1 day | Kept in this browser for $1 days',
    zh_CN: '在此浏览器中保存 $1 天',
  },
  welcome_keptForEver: { en: 'Kept in this browser until you delete it', zh_CN: '保存在此浏览器中，直到你删除' },
  welcome_kept: {
    en: 'The site, session ids, tool and model names, outcomes, times and token counts.',
    zh_CN: '网站、会话 ID、工具和模型名称、结果、时间以及 token 数量。',
  },
  welcome_never: { en: 'Never kept', zh_CN: '绝不保存' },
  welcome_neverKept: {
    en: 'Prompts, reasoning, answers, tools’ arguments and results, error text, and anything from a private window.',
    zh_CN: '提示词、推理过程、回答、工具的参数和返回内容、错误文本，以及无痕窗口中的任何内容。',
  },
  welcome_options: { en: 'Open the options', zh_CN: '打开选项' },
  welcome_titles: {
    en: 'The titles of agents’ tabs and sessions, which can repeat a prompt, are held in memory until the browser quits. They are saved only if you turn that on.',
    zh_CN:
      '智能体标签页和会话的标题可能包含提示词。它们只保留在内存中，浏览器退出后即清除；只有你开启相应选项才会保存。',
  },
  welcome_alerts: { en: 'Alert me', zh_CN: '提醒我' },
  welcome_alertsHint: {
    en: 'When an agent needs you, fails, goes silent or ends a long run. You get a test now.',
    zh_CN: '智能体需要你、失败、长时间无动静或完成较长的运行时提醒。开启后会发送一条测试通知。',
  },
  welcome_chooseAlerts: { en: 'Choose which alerts you get', zh_CN: '选择接收哪些提醒' },
  welcome_agents: { en: 'Where it works', zh_CN: '支持哪些智能体' },
  welcome_harnesses: { en: 'Agents', zh_CN: '智能体' },
  welcome_formats: { en: 'Pages that are built on', zh_CN: '基于以下技术的页面' },
  welcome_unchecked: { en: 'Not checked against the real thing', zh_CN: '未在真实产品上验证' },
  welcome_otherAgents: {
    en: 'On other chats, runs are inferred from how the page looks.',
    zh_CN: '在其他聊天页面上，会根据页面的变化推断运行状态。',
  },
  demo_title: { en: 'A made-up run, sped up', zh_CN: '一次模拟运行（已加速）' },
  demo_prompt: { en: 'Fix the failing test.', zh_CN: '修复失败的测试。' },
  demo_ask: { en: 'May I run the tests?', zh_CN: '可以运行测试吗？' },
  demo_approve: { en: 'Approve', zh_CN: '批准' },
  demo_answer: { en: 'Fixed. The tests pass.', zh_CN: '已修复，测试全部通过。' },
  demo_skip: { en: 'Skip ahead', zh_CN: '跳过' },
  demo_again: { en: 'Play again', zh_CN: '再看一次' },
  demo_field: { en: 'Message the agent', zh_CN: '给智能体发消息' },
  demo_model: { en: 'Example model', zh_CN: '示例模型' },
  consent_title: { en: 'Waitlight is off until you agree', zh_CN: '在你同意之前，Waitlight 不会运行' },
  consent_reads: {
    en: 'To tell what an agent is doing, it reads a page’s requests, responses and text, which include your prompts and the answers. It does so on localhost, and on sites that you turn on.',
    zh_CN:
      '为了判断智能体正在做什么，它会读取页面的请求、响应和文本，其中包括你的提示词和回答。它只在 localhost 和你开启的网站上这样做。',
  },
  consent_keeps: {
    en: 'It keeps sites’ addresses, ids, tool and model names, outcomes, times and token counts in this browser, and holds titles in memory. It keeps no prompts or answers, and sends nothing anywhere.',
    zh_CN:
      '它会在此浏览器中保存网站地址、ID、工具和模型名称、结果、时间以及 token 数量，标题只保留在内存中。它不保存提示词或回答，也不会向任何地方发送数据。',
  },
  consent_agree: { en: 'Agree and start', zh_CN: '同意并开始' },
} satisfies Catalogue;
