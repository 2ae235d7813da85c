"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const form = document.getElementById("controls");
const tip = document.getElementById("tip");
const boxes = all("[name=model]", form);

function apply() {
  const hidden = new Set(boxes.filter((box) => !box.checked).map((box) => box.value));
  document.body.dataset.metric = form.elements.metric.value;
  document.body.classList.toggle("ours-only", !form.elements.published.checked);
  for (const part of all("[data-model]")) part.classList.toggle("gone", hidden.has(part.dataset.model));
  form.querySelector("summary").textContent = hidden.size ? `Models (${hidden.size} hidden)` : "Models";
}
form.hidden = false;
document.getElementById("metric").hidden = !document.querySelector(".rounded");
document.getElementById("published").hidden = !document.querySelector(".published");
form.addEventListener("change", apply);
form.querySelector("button").addEventListener("click", () => {
  for (const box of boxes) box.checked = true;
  apply();
});
apply();

let shown = null;
function point(spot) {
  shown?.classList.remove("shown");
  shown = spot;
  tip.hidden = !spot;
  if (!spot) return;
  spot.classList.add("shown");
  tip.textContent = spot.dataset.text;
  const { left, top } = spot.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${scrollX + Math.max(8, Math.min(left - tip.offsetWidth / 2, room))}px`;
  tip.style.top = `${scrollY + top - tip.offsetHeight - 8}px`;
}

for (const svg of all(".chart svg")) {
  // The titles serve readers without JavaScript; here they would double the tip.
  for (const title of all("circle title", svg)) {
    title.parentNode.dataset.text = title.textContent;
    title.remove();
  }
  const lines = () => all(".points", svg).filter((g) => getComputedStyle(g).display !== "none");
  const nearest = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const away = (spot) => Math.hypot(spot.cx.baseVal.value - at.x, spot.cy.baseVal.value - at.y);
    const near = lines().flatMap((line) => [...line.children]).filter((spot) => away(spot) < 12);
    point(near.sort((a, b) => away(a) - away(b))[0] ?? null);
  };
  svg.addEventListener("pointermove", nearest);
  svg.addEventListener("click", (event) => {
    const key = event.target.closest(".key");
    key ? boxes.find((box) => box.value === key.dataset.model).click() : nearest(event);
  });
  for (const type of ["pointerleave", "blur"]) svg.addEventListener(type, () => point(null));
  svg.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    const visible = lines();
    if (!move || !visible.length) return;
    event.preventDefault();
    const line = visible.indexOf(shown?.parentNode);
    if (line < 0) return point(visible[0].firstChild);
    const spots = visible.at((line + move[0]) % visible.length).children;
    const place = [...shown.parentNode.children].indexOf(shown) + move[1];
    point(spots[Math.max(0, Math.min(place, spots.length - 1))]);
  });
}

// A link leads to what it names, even if that is folded or of the other metric.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  target?.closest(".evidence")?.querySelector("details")?.setAttribute("open", "");
  const metric = ["plain", "rounded"].find((name) => target?.classList.contains(name));
  if (!metric) return;
  form.elements.metric.value = metric;
  apply();
  target.scrollIntoView();
}
addEventListener("hashchange", reveal);
reveal();

let folded = [];
addEventListener("beforeprint", () => {
  folded = all("main details:not([open])");
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
