import type { Catalogue } from './catalogue';

export const overlay = {
  overlay_move: { en: 'Drag, or use the arrow keys, to move.', zh_CN: '拖动或按方向键可移动。' },

  card_list: { en: 'Tool calls', zh_CN: '工具调用' },
  card_running: { en: 'Running…', zh_CN: '运行中…' },
  card_approval: { en: 'Needs approval', zh_CN: '需要批准' },
  card_folded: { en: '+$1 more', zh_CN: '还有 $1 个' },
  card_dismiss: { en: 'Dismiss $1', zh_CN: '关闭 $1' },

  picker_title: { en: 'Click the model button', zh_CN: '请点击模型按钮' },
  picker_keys: {
    en: 'Or choose with the arrow keys and Enter. Esc cancels.',
    zh_CN: '也可用方向键选择，按 Enter 确认。按 Esc 取消。',
  },
  picker_done: { en: 'Waitlight will light this button', zh_CN: 'Waitlight 将点亮这个按钮' },
} satisfies Catalogue;
