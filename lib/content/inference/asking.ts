// Tells when a page waits for the user: it shows a request for approval, or a form that asks a question.
import { ancestorsOf } from '../dom';
import { isButton, isUsable, labelOf, markupOf } from './markup';

const starting = (english: string, chinese: string): RegExp => new RegExp(`^[ \\d]+((${english}) |${chinese})`);
const ALLOW = starting('(yes |always )?(allow|approve)', '允许|批准');
/** These are everywhere, so they count only beside a refusal. */
const AGREE = starting('accept|run|execute|confirm|proceed|grant', '接受|同意|运行|执行|确认');
const REFUSE = starting('deny|reject|decline|skip|refuse', '拒绝|跳过');
const CANCEL = starting('cancel', '取消');
const SUBMIT = starting('submit|answer|reply|send|confirm|continue|next', '提交|回答|发送|确认|继续|下一');

/** What a site asks for itself. */
const OF_THE_SITE =
  /\bcookies\b|cookie (banner|consent|policy|settings|preferences|notice)|privacy policy|terms of (service|use)|(enable|allow|turn on) (\w+ )?notifications|隐私政策|服务条款/i;
const SITE_MARKUP = / (cookies?|gdpr|onetrust|cookiebot|tour|onboarding) /;
const SURVEY = /feedback|survey|\brate\b|rating|helpful|newsletter|subscribe|反馈|评分/i;
const QUESTION_MARKUP = / (questions?|ask|elicitation) /;
const CHOICES =
  'input[type=radio], input[type=checkbox], [role=radio], [role=checkbox], [role=option], button[aria-pressed]';
const FIELDS = 'input:not([type]), input[type=text], textarea, select';
/** A prompt's box is this many levels above its button at most, and holds no more text than this. */
const BOX = { levels: 5, text: 1500 };

const isChoice = (element: Element): boolean => isButton(element) || element.matches('[role=option], [role=radio]');

/** What pressing a button says to a request for approval. */
export function decisionOf(element: Element): 'granted' | 'denied' | undefined {
  if (!isChoice(element)) return undefined;
  const label = labelOf(element);
  if (ALLOW.test(label) || AGREE.test(label)) return 'granted';
  return REFUSE.test(label) || CANCEL.test(label) ? 'denied' : undefined;
}

/** Cheap, and by the button alone: what stands around it may be drawn later. */
export const mayAsk = (element: Element): boolean =>
  isChoice(element) && [ALLOW, AGREE, SUBMIT].some((words) => words.test(labelOf(element)));

/** What the user is asked for, by any of these buttons. */
export function askedBy(buttons: Element[], composer?: Element): 'approval' | 'question' | undefined {
  const kinds = buttons.map((button) => kindOf(button, composer));
  return kinds.find((kind) => kind === 'question') ?? kinds.find(Boolean);
}

function kindOf(button: Element, composer?: Element): ReturnType<typeof askedBy> {
  const label = labelOf(button);
  const boxes = ancestorsOf(button)
    .slice(1, BOX.levels + 1)
    .filter((box) => box !== document.body && !box.contains(composer ?? null) && box.textContent.length < BOX.text);
  if (isSites(button, boxes)) return undefined;
  if (SUBMIT.test(label) && boxes.some(isQuestionForm) && !SURVEY.test(boxes.at(-1)!.textContent)) return 'question';
  if (!isUsable(button)) return undefined;
  const hasRefusal = (box: Element): boolean =>
    [...box.querySelectorAll('*')].some((each) => isChoice(each) && REFUSE.test(labelOf(each)) && isUsable(each));
  return ALLOW.test(label) || (AGREE.test(label) && boxes.slice(0, 2).some(hasRefusal)) ? 'approval' : undefined;
}

/** An agent may ask to run a command about cookies, so words count only outside code and the conversation. */
function isSites(button: Element, boxes: Element[]): boolean {
  if ([button, ...boxes].some((each) => SITE_MARKUP.test(markupOf(each)))) return true;
  const box = boxes.find(({ textContent }) => OF_THE_SITE.test(textContent));
  return box !== undefined && !box.querySelector('pre, code') && !box.closest('[role=log]');
}

/** Its button is often disabled until something is chosen. Once it is answered, its fields are too. */
function isQuestionForm(box: Element): boolean {
  const [choices, fields] = [CHOICES, FIELDS].map((selector) =>
    [...box.querySelectorAll(selector)].filter((each) => !each.closest(':disabled, [inert], [aria-disabled=true]')),
  );
  const isAsked = /[?？]/.test(box.textContent) || QUESTION_MARKUP.test(markupOf(box));
  return isAsked && (choices!.length > 1 || fields!.length > 0);
}
