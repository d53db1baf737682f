/** The names that are listened for along with `name`. Every page loads the list of names, so it leaves these out. */
export function spellingsOf(name: string): string[] {
  return [name, `tool_${name}`].flatMap((each) => [...'_.-'].map((mark) => each.replace('_', mark)));
}
