"use strict";
// Only a table that is too wide for the window needs to take the keyboard's focus, to be scrolled.
{
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) target.tabIndex = target.scrollWidth > target.clientWidth ? 0 : -1;
  });
  for (const box of document.querySelectorAll(".scroll")) observer.observe(box);
}
