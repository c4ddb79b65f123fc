// What a frame's element tells about it.
(element) => {
  const box = element.getBoundingClientRect();
  const visibilityOf = include("visibility");
  let floats = false, isShown = box.width > 20 && box.height > 20;
  for (let node = element; node; node = node.parentElement) {
    floats ||= getComputedStyle(node).position === "fixed";
    isShown &&= node === document.body || /shown|mute/.test(visibilityOf(node));
  }
  const fillsWindow = box.width * box.height > (innerWidth * innerHeight) / 2;
  return {
    src: element.hasAttribute("srcdoc") ? "" : (element.src ?? ""),
    isShown,
    isAside: !fillsWindow && (floats || !!element.closest($FRAME) || !!element.closest($DIALOG)),
    inFrameset: element.localName === "frame",
  };
}
