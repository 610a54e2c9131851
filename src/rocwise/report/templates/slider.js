for (const slider of document.querySelectorAll(".slider")) {
  const stops = JSON.parse(slider.dataset.stops);
  const input = slider.querySelector("input");
  const point = slider.querySelector("circle");
  input.hidden = false;
  input.addEventListener("input", () => {
    for (const field of slider.querySelectorAll("[data-shows]")) {
      field.textContent = stops[field.dataset.shows][input.value];
    }
    point.setAttribute("cx", stops.x[input.value]);
    point.setAttribute("cy", stops.y[input.value]);
    input.setAttribute("aria-valuetext", stops.cut[input.value]);
  });
}
