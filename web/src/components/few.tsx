import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { number } from "../format";

/** The first of a long list, and a button that adds a `step` more. */
export function useFew<Item>(items: Item[], step: number, least = 0, first = step): [Item[], ComponentChildren] {
  const [wanted, setWanted] = useState(first);
  const shown = Math.max(wanted, least);
  const rest = items.length - shown;
  const more = rest > 0 && (
    <button type="button" class="link card-footer" onClick={() => setWanted(shown + step)}>
      {rest > step ? `Show ${number(step)} more of ${number(rest)}` : `Show ${number(rest)} more`}
    </button>
  );
  return [items.slice(0, shown), more];
}
