/** A colour of the theme, as a canvas needs it. */
export function colour(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const value = getComputedStyle(probe).color;
  probe.remove();
  return value;
}

export const font = getComputedStyle(document.body).fontFamily;
