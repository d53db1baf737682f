import type { Ending } from '../../model/signal';

/** Every wire's words for why a reply or a run ended. A reply that was refused, filtered or cut short has failed. */
const WORDS: Record<Exclude<Ending, 'unknown'>, string> = {
  completed: 'stop end end_turn stop_sequence eos eos_token complete completed done final finished success succeeded',
  calls: 'tool_calls tool_call tool_use tooluse function_call',
  continues: 'pause_turn compaction continuation queued in_progress',
  yields: 'yields',
  aborted: 'abort aborted cancel canceled cancelled killed',
  stopped: 'stopped user_canceled user_cancelled',
  failed: `error failed failure timeout stuck blocked tripwire network_error insufficient_system_resource
    incomplete length model_length max_tokens max_output_tokens max_turn_requests max_iterations model_context_window_exceeded
    refusal content_filter content_filtered guardrail_intervened sensitive safety recitation language blocklist spii
    prohibited_content image_safety image_recitation image_prohibited_content no_image malformed_response
    malformed_function_call unexpected_tool_call too_many_tool_calls missing_thought_signature
    image_other server_timeout schema_enforcement_failed`,
};

const ENDINGS = new Map(
  Object.entries(WORDS).flatMap(([ending, words]) => words.split(/\s+/).map((word) => [word, ending as Ending])),
);

/** A word that is not listed is `unknown`. Letter case does not matter, and `-` is the same as `_`. */
export function endingOf(word: unknown): Ending {
  return (typeof word === 'string' && ENDINGS.get(word.toLowerCase().replaceAll('-', '_'))) || 'unknown';
}
