import type { Catalogue } from './catalogue';

export const common = {
  language: { en: 'en', zh_CN: 'zh-CN' },
  description: {
    en: 'See what your AI agent is doing, whether it needs you, and why a run was slow. Nothing leaves the browser.',
    zh_CN: '看清 AI 智能体正在做什么、是否需要你，以及一次运行为何缓慢。任何数据都不会离开浏览器。',
  },
  source_inferred: { en: 'Chat (inferred)', zh_CN: '对话（推断）' },
  heatHint: {
    en: 'Time waited, not progress. Full colour at $1 s.',
    zh_CN: '表示已等待的时间，而非进度。$1 秒时颜色最满。',
  },

  status_waiting: { en: 'Waiting', zh_CN: '等待中' },
  status_reasoning: { en: 'Reasoning', zh_CN: '推理中' },
  status_retry: { en: 'Retrying', zh_CN: '重试中' },
  status_call: { en: 'Preparing $1', zh_CN: '正在准备 $1' },
  status_tool: { en: 'Running tool: $1', zh_CN: '正在运行工具：$1' },
  status_approval: { en: 'Needs you', zh_CN: '需要你' },
  status_approvalFor: { en: 'Needs you: $1', zh_CN: '需要你：$1' },
  status_output: { en: 'Writing the answer', zh_CN: '正在撰写回答' },
  status_compaction: { en: 'Compacting context', zh_CN: '正在压缩上下文' },
  status_disconnected: { en: 'Connection lost', zh_CN: '连接已断开' },
  status_idle: { en: 'Idle', zh_CN: '空闲' },
  status_unseen: { en: 'New', zh_CN: '未读' },
  status_waited: { en: 'waited $1', zh_CN: '已等待 $1' },
  status_quiet: { en: 'no activity for $1', zh_CN: '已 $1 无活动' },

  kind_waiting: { en: 'Waiting', zh_CN: '等待' },
  kind_reasoning: { en: 'Reasoning', zh_CN: '推理' },
  kind_retry: { en: 'Retries', zh_CN: '重试' },
  kind_call: { en: 'Writing calls', zh_CN: '编写调用' },
  kind_tool: { en: 'Tools', zh_CN: '工具' },
  kind_approval: { en: 'You', zh_CN: '你' },
  kind_output: { en: 'Answer', zh_CN: '回答' },
  kind_compaction: { en: 'Compaction', zh_CN: '压缩上下文' },
  kind_unseen: { en: 'Not seen', zh_CN: '未观察到' },

  outcome_ok: { en: 'Done', zh_CN: '完成' },
  outcome_completed: { en: 'Completed', zh_CN: '已完成' },
  outcome_running: { en: 'Running', zh_CN: '运行中' },
  outcome_failed: { en: 'Failed', zh_CN: '失败' },
  outcome_denied: { en: 'Denied', zh_CN: '已拒绝' },
  outcome_stopped: { en: 'Stopped', zh_CN: '已停止' },
  outcome_unknown: { en: 'End not seen', zh_CN: '未见结束' },

  unit_ms: { en: '$1ms', zh_CN: '$1毫秒' },
  unit_seconds: { en: '$1s', zh_CN: '$1秒' },
  unit_minutes: { en: '$1m $2s', zh_CN: '$1分$2秒' },
  unit_hours: { en: '$1h $2m', zh_CN: '$1小时$2分' },
} satisfies Catalogue;
