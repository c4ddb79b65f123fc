// Tells controls.js which elements of this document listen to the pointer. Only DevTools has getEventListeners.
(channel) => {
  const { everything } = include("nodes");
  const USES = {
    click: "click", dblclick: "click", contextmenu: "click", mouseup: "click", pointerup: "click",
    mousedown: "press", pointerdown: "press", dragstart: "drag", drop: "drop",
  };
  const found = [];
  for (const node of everything(document)) {
    for (const type in getEventListeners(node)) if (USES[type]) found.push([node, USES[type]]);
  }
  top.dispatchEvent(new CustomEvent(channel, { detail: found }));
}
