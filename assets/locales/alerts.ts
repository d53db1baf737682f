import type { Catalogue } from './catalogue';

export const alerts = {
  toolbar_needsYou: { en: 'Needs you: $1', zh_CN: '需要你：$1' },
  toolbar_failed: { en: 'Failed: $1', zh_CN: '失败：$1' },
  toolbar_lost: { en: 'Lost in mid-run: $1', zh_CN: '运行中失去联系：$1' },
  toolbar_finished: { en: 'Finished, not yet seen: $1', zh_CN: '已完成，尚未查看：$1' },
  toolbar_working: { en: 'Working: $1', zh_CN: '工作中：$1' },

  notification_finished: { en: 'Finished after $1', zh_CN: '已完成，用时 $1' },
  notification_failed: { en: 'Failed after $1', zh_CN: '运行 $1 后失败' },
  notification_quiet: { en: 'No activity for $1', zh_CN: '已 $1 无活动' },
} satisfies Catalogue;
