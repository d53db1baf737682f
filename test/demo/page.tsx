import { DefaultChatTransport, getToolName, isToolUIPart, type UIMessage } from 'ai';
import { render } from 'preact';
import { Chat } from './chat.ts';
import { SCENES } from './scenes.ts';

const MODEL = 'scripted-model';
const chat = new Chat({ transport: new DefaultChatTransport({ body: { model: MODEL } }) }, draw);
let announced: object[] = [];
let isAnnouncing = false;

/** An agent with no protocol at all can say what it is doing, with nothing to import. */
async function announce() {
  [announced, isAnnouncing] = [[], true];
  for (const detail of [
    { state: 'reasoning' },
    { state: 'tool', tool: 'my_tool' },
    { state: 'output' },
    { state: 'idle' },
  ]) {
    dispatchEvent(new CustomEvent('waitlight', { detail }));
    announced.push(detail);
    isAnnouncing = detail.state !== 'idle';
    draw();
    if (isAnnouncing) await new Promise((resolve) => setTimeout(resolve, 1800));
  }
}

function Part({ part }: { part: UIMessage['parts'][number] }) {
  if (part.type === 'text' || part.type === 'reasoning') return <p class={part.type}>{part.text}</p>;
  if (!isToolUIPart(part)) return null;
  const decide = (approved: boolean) => () => chat.addToolApprovalResponse({ id: part.approval!.id, approved });
  return (
    <p class="tool">
      <code>{getToolName(part)}</code>
      {part.state === 'approval-requested' ? (
        <>
          <button onClick={decide(true)}>Approve</button>
          <button onClick={decide(false)}>Deny</button>
        </>
      ) : (
        <span>{part.state === 'output-denied' ? 'denied' : String(part.output ?? part.errorText ?? '…')}</span>
      )}
    </p>
  );
}

function Page() {
  const isStreaming = chat.status === 'submitted' || chat.status === 'streaming';
  const isAsking = chat.lastMessage?.parts.some((part) => isToolUIPart(part) && part.state === 'approval-requested');
  const isBusy = isStreaming || isAsking || isAnnouncing;
  const play = (text: string) => () => ((announced = []), chat.sendMessage({ text }));
  return (
    <>
      <main>
        <h1>A demo agent</h1>
        <p class="reasoning">
          The AI SDK runs on this page and its server, with real tools and a scripted model. Pick a scene and watch the
          model button, then open Waitlight from the toolbar’s extensions menu.
        </p>
        {chat.messages.map(({ id, role, parts }) => (
          <article key={id} class={role}>
            {parts.map((part) => (
              <Part part={part} />
            ))}
          </article>
        ))}
        {announced.map((detail) => (
          <pre>{`dispatchEvent(new CustomEvent('waitlight', { detail: ${JSON.stringify(detail)} }))`}</pre>
        ))}
        {chat.error && <p role="alert">{chat.error.message}</p>}
      </main>
      <footer>
        <div>
          {Object.keys(SCENES).map((text) => (
            <button disabled={isBusy} onClick={play(text)}>
              {text}
            </button>
          ))}
          <button disabled={isBusy} onClick={announce}>
            A page’s own event
          </button>
        </div>
        <div>
          <button id="model" aria-label={`Select model: ${MODEL}`} aria-haspopup="true" popovertarget="models">
            {MODEL} ▾
          </button>
          <p id="models" popover>
            This demo has one model, and needs no key.
          </p>
          <button disabled={!isStreaming} onClick={() => chat.stop()}>
            Stop
          </button>
        </div>
      </footer>
    </>
  );
}

function draw() {
  render(<Page />, document.querySelector('#app')!);
  document.querySelector('main')!.lastElementChild?.scrollIntoView();
}
draw();
