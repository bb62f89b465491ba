"use strict";
// A table that is too wide for the window gets a shadow that says so, and takes the keyboard's focus to be scrolled.
{
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      target.tabIndex = target.classList.toggle("wide", target.scrollWidth > target.clientWidth) ? 0 : -1;
    }
  });
  for (const box of document.querySelectorAll(".scroll")) observer.observe(box);
}
