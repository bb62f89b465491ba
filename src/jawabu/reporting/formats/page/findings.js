// The audit's findings, narrowed by the filters and shown a batch at a time.
{
  const BATCH = 50;
  const section = document.getElementById("findings");
  const filters = [...section.querySelectorAll("select")];
  const findings = [...section.querySelectorAll(".finding")];
  const more = section.querySelector(".pager button");
  let limit = BATCH;

  const show = () => {
    let count = 0;
    for (const finding of findings) {
      const matches = filters.every(({ name, value }) => !value || finding.dataset[name] === value);
      finding.hidden = !matches || ++count > limit;
    }
    more.hidden = count <= limit;
    section.querySelector("[role=status]").textContent = `Showing ${Math.min(count, limit)} of ${count}`;
  };
  section.addEventListener("change", () => { limit = BATCH; show(); });
  more.addEventListener("click", () => { limit += BATCH; show(); });
  show();
}
