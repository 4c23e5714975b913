// Builds elements. Strings become text nodes, so markup in an address or a name is never read as markup.

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

export const byId = (id) => document.getElementById(id);
