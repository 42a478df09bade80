// Not a module, so it runs even when the host gives scripts a type that modules may not have.

addEventListener(
  "error",
  (event) => {
    if (event.target.type !== "module") return;
    document.querySelector("main p").textContent =
      "This page's scripts did not load. Reload it. If that does not help, its host must serve " +
      ".js files as text/javascript.";
  },
  true,
);
