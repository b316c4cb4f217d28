"use strict";

async function api(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch("/api" + path, options).catch(() => {
    throw new Error("The server does not answer. Is `pixo play` still running?");
  });
  const content = await response.json();
  if (!response.ok) throw new Error(content.error);
  return content;
}

// Run something that the person asked for, and show the reason if it is refused.
async function attempt(action) {
  try {
    byId("error").textContent = "";
    await action();
  } catch (error) {
    byId("error").textContent = error.message;
  }
}

function showNoticeAndWords({ notice, words }) {
  byId("notice").textContent = notice;
  byId("notice").hidden = !notice;
  if (words) byId("words").replaceChildren(...words.map((value) => element("option", { value })));
}
