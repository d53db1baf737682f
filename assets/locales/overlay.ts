import type { Catalogue } from './catalogue';

export const overlay = {
  overlay_move: { en: 'Drag, or use the arrow keys, to move.', zh_CN: '拖动或按方向键可移动。' },
  overlay_tool: { en: 'Running a tool', zh_CN: '正在运行工具' },
  overlay_tools: { en: 'Running $1 tools', zh_CN: '正在运行 $1 个工具' },
  overlay_toolsShort: { en: '$1 tools', zh_CN: '$1 个工具' },
  overlay_failed: { en: '$1 failed', zh_CN: '$1 个失败' },
  overlay_output: { en: 'Writing', zh_CN: '撰写中' },
  overlay_call: { en: 'Preparing a call', zh_CN: '正在准备调用' },
  overlay_run: { en: 'Total $1', zh_CN: '总计 $1' },
  overlay_runJoined: { en: 'Total at least $1', zh_CN: '总计至少 $1' },
  overlay_calls: { en: '$1 call | $1 calls', zh_CN: '$1 次调用' },
  overlay_caption: { en: 'Not progress', zh_CN: '并非进度' },
  overlay_captionFull: { en: 'Time waited, not progress', zh_CN: '等待时间，并非进度' },
  overlay_captionInline: { en: ', not progress', zh_CN: '，并非进度' },

  card_list: { en: 'Tool calls', zh_CN: '工具调用' },
  card_running: { en: 'Running…', zh_CN: '运行中…' },
  card_approval: { en: 'Needs approval', zh_CN: '需要批准' },
  card_question: { en: 'Needs an answer', zh_CN: '需要回答' },
  card_folded: { en: '+$1 more', zh_CN: '还有 $1 个' },
  card_dismiss: { en: 'Dismiss $1', zh_CN: '关闭 $1' },

  picker_title: { en: 'Click the model button', zh_CN: '请点击模型按钮' },
  picker_keys: {
    en: 'Or choose with the arrow keys and Enter. Esc cancels.',
    zh_CN: '也可用方向键选择，按 Enter 确认。按 Esc 取消。',
  },
  picker_refused: { en: 'That is not a button. Click the model button', zh_CN: '这不是按钮。请点击模型按钮' },
  picker_done: { en: 'Waitlight will light this button', zh_CN: 'Waitlight 将点亮这个按钮' },
} satisfies Catalogue;
