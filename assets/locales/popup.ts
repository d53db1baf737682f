import type { Catalogue } from './catalogue';

export const popup = {
  spent_sentence: { en: '$1: $2', zh_CN: '$1：$2' },
  spent_comma: { en: ', ', zh_CN: '，' },
  spent_atLeast: { en: 'At least $1', zh_CN: '至少 $1' },
  spent_tool: { en: '$1 in $2', zh_CN: '$2 用时 $1' },
  spent_someTool: { en: '$1 in a tool', zh_CN: '工具用时 $1' },
  spent_otherTools: { en: '$1 in $2 other tools', zh_CN: '其他 $2 个工具用时 $1' },
  spent_approval: { en: '$1 waiting for you', zh_CN: '等你 $1' },
  spent_retry: { en: '$1 retrying', zh_CN: '重试 $1' },
  spent_model: { en: '$1 model', zh_CN: '模型用时 $1' },
  spent_waiting: { en: '$1 waiting', zh_CN: '等待 $1' },
  spent_unseen: { en: '$1 not seen', zh_CN: '$1 未观察到' },
} satisfies Catalogue;
