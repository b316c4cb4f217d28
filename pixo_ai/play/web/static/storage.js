// What a browser keeps through a reload. Where it may keep nothing, values last as long as the page.
const unsaved = new Map();

export function recall(key, otherwise = null) {
  if (unsaved.has(key)) return unsaved.get(key) ?? otherwise;
  try {
    return JSON.parse(localStorage.getItem(`pixo ${key}`)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

// null forgets it.
export function keep(key, value) {
  try {
    if (value === null) localStorage.removeItem(`pixo ${key}`);
    else localStorage.setItem(`pixo ${key}`, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}
