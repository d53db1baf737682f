import type { Catalogue } from './catalogue';

export const alerts = {
  toolbar_needsYou: { en: 'Needs you: $1', zh_CN: '需要你：$1' },
  toolbar_failed: { en: 'Failed: $1', zh_CN: '失败：$1' },
  toolbar_lost: { en: 'Lost in mid-run: $1', zh_CN: '运行中失去联系：$1' },
  toolbar_finished: { en: 'Finished, not yet seen: $1', zh_CN: '已完成，尚未查看：$1' },
  toolbar_working: { en: 'Working: $1', zh_CN: '工作中：$1' },

  notification_finished: { en: 'Finished after $1', zh_CN: '已完成，用时 $1' },
  notification_failed: { en: 'Failed after $1', zh_CN: '运行 $1 后失败' },
  notification_reminder: { en: 'still waiting', zh_CN: '仍在等待' },
  notification_quiet: { en: 'No activity for $1', zh_CN: '已 $1 无活动' },

  note_needsYou: { en: 'Another session needs you', zh_CN: '另一个会话需要你' },
  note_open: { en: 'Open', zh_CN: '打开' },
  note_lookFor: { en: 'Open “$1” in this page’s list', zh_CN: '请在此页面的列表中打开“$1”' },
  note_unheard: { en: 'The run you left is no longer followed', zh_CN: '已不再跟踪你离开的那次运行' },
  note_dismiss: { en: 'Dismiss', zh_CN: '知道了' },

  source_pageEvents: { en: 'Page events', zh_CN: '页面事件' },
  source_voice: { en: 'Voice agent', zh_CN: '语音智能体' },
  source_stepStream: { en: 'Step stream', zh_CN: '步骤流' },
  source_polledTrace: { en: 'Polling agent', zh_CN: '轮询式智能体' },
  source_statusBoard: { en: 'Status board', zh_CN: '状态看板' },

  shortcut_next: { en: 'Go to the agent that has waited longest for you', zh_CN: '前往等你最久的智能体' },
  shortcut_none: { en: 'The shortcut has no key', zh_CN: '快捷键尚未设置' },
  shortcut_choose: { en: 'Choose keys', zh_CN: '设置快捷键' },
} satisfies Catalogue;
