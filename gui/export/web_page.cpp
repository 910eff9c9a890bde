#include "gui/export/web_page.hpp"

#include <fmt/ranges.h>
#include <hb-subset.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

constexpr const char* page_style = R"(
body { margin: 0; height: 100vh; display: flex; flex-direction: column; background: var(--window); color: var(--text);
  font: 16px f0, sans-serif; }
main { flex: 1; min-height: 0; display: flex; }
svg { flex: 1; min-width: 0; height: 100%; fill: none; }
text { white-space: pre; text-rendering: geometricPrecision; }
.f0 { font-family: f0, sans-serif; } .f1 { font-family: f1, sans-serif; } .f2, pre { font-family: f2, monospace; }
aside { width: min(38em, 45vw); overflow: auto; margin: 12px 12px 0 0; padding: 0 18px; border-radius: 8px;
  background: var(--panel); }
#caption { font-family: f1, sans-serif; }
#note { white-space: pre-wrap; }
pre { font-size: 14px; line-height: 1.5; tab-size: 4; }
mark { display: inline-block; min-width: 100%; background: var(--rule); color: inherit; }
nav { display: flex; gap: 10px; align-items: center; padding: 10px 14px; }
nav input { flex: 1; min-width: 3em; accent-color: var(--accent); }
nav span { color: var(--muted); white-space: nowrap; }
button { font: inherit; color: inherit; background: var(--raised); border: 0; border-radius: 6px; padding: 6px 14px;
  cursor: pointer; }
button:disabled { color: var(--muted); cursor: default; }
@media (max-width: 700px) { main { flex-direction: column; } aside { width: auto; max-height: 50%; margin: 0; }
  nav { flex-wrap: wrap; } }
)";

constexpr const char* page_script = R"(
const part = (id) => document.getElementById(id);
const slides = [...part('slides').children];
const shapes = [...part('shapes').children];
let shown = 0;

function* shapesOf(slide) {
  for (const run of slide.dataset.shapes.split(' ')) {
    const [first, last = first] = run.split('-').map(Number);
    for (let number = first; number <= last; ++number) yield shapes[number].cloneNode(true);
  }
}

function showSource(slide) {
  const lines = part('sources').children[slide.dataset.source].textContent.split('\n');
  const current = Number(slide.dataset.line) - 1;
  const mark = document.createElement('mark');
  mark.textContent = lines[current];
  const join = (some) => some.map((line) => line + '\n').join('');
  const parts = current < 0 ? [join(lines)] : [join(lines.slice(0, current)), mark, '\n' + join(lines.slice(current + 1))];
  part('source').replaceChildren(...parts);
  mark.scrollIntoView({block: 'nearest'});
}

function show(number) {
  shown = Math.max(0, Math.min(number, slides.length - 1));
  const slide = slides[shown];
  const picture = document.createDocumentFragment();
  for (const shape of shapesOf(slide)) picture.append(shape);
  part('picture').replaceChildren(picture);
  ['label', 'caption', 'note'].forEach((id, index) => { part(id).textContent = slide.children[index].textContent; });
  part('stage').setAttribute('aria-label', part('caption').textContent);
  showSource(slide);
  part('slider').value = shown;
  part('back').disabled = shown === 0;
  part('next').disabled = shown === slides.length - 1;
  // Browsers refuse this when it comes too fast, and in some frames.
  try { history.replaceState(null, '', '#' + (shown + 1)); } catch {}
}

const showLinked = () => show((parseInt(location.hash.slice(1)) || 1) - 1);
const next = () => show(shown + 1);
const back = () => show(shown - 1);
const toggleText = () => { part('text').hidden = !part('text').hidden; show(shown); };
const toggleFull = () => document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
const keys = new Map(Object.entries({
  ArrowRight: next, ArrowDown: next, PageDown: next, ' ': next, ArrowLeft: back, ArrowUp: back, PageUp: back,
  Home: () => show(0), End: () => show(slides.length), t: toggleText, f: toggleFull,
}));
addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey || !keys.has(event.key)) return;
  if (event.key === ' ' && event.target.matches('button')) return;
  event.preventDefault();
  keys.get(event.key)();
});
addEventListener('hashchange', showLinked);
part('next').onclick = next;
part('back').onclick = back;
part('stage').onclick = () => getSelection().isCollapsed && next();
part('toggle-text').onclick = toggleText;
part('toggle-full').onclick = toggleFull;
part('slider').max = slides.length - 1;
part('slider').oninput = (event) => show(Number(event.target.value));
part('slides').hidden = true;
showLinked();
)";

constexpr const char* page_frame = R"x(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="warpchalk">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; font-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>{colours}{style}{fonts}</style>
<main>
<svg id="stage" role="img" viewBox="0 0 {width} {height}"><defs>{shapes}</defs><g id="picture"></g></svg>
<aside id="text" hidden><p id="caption" aria-live="polite"></p><p id="note"></p><pre id="source"></pre></aside>
</main>
<nav>
<button id="back" title="Left arrow or Page Up">Back</button>
<button id="next" title="Right arrow or Page Down">Next</button>
<input id="slider" type="range" min="0" aria-label="Step"><span id="label"></span>
<button id="toggle-text" title="The caption and the source, to copy (T)">Text</button>
<button id="toggle-full" title="F">Full screen</button>
</nav>
<ol id="slides">
{slides}</ol>
<div id="sources" hidden>{sources}</div>
<script>{script}</script>
</html>
)x";

template <typename Object>
std::unique_ptr<Object, void (*)(Object*)> owned(Object* object, void (*destroy)(Object*)) {
    return {object, destroy};
}

// With only the letters of `text`, and without the kerning that the window does not use either.
std::string font_rule(Face face, const std::string& truetype, const std::string& text) {
    const auto blob = owned(hb_blob_create(truetype.data(), truetype.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr),
                            hb_blob_destroy);
    const auto whole = owned(hb_face_create(blob.get(), 0), hb_face_destroy);
    const auto wanted = owned(hb_subset_input_create_or_fail(), hb_subset_input_destroy);
    const auto letters = owned(hb_buffer_create(), hb_buffer_destroy);
    hb_buffer_add_utf8(letters.get(), text.data(), static_cast<int>(text.size()), 0, -1);
    for (const hb_glyph_info_t& letter :
         std::span(hb_buffer_get_glyph_infos(letters.get(), nullptr), hb_buffer_get_length(letters.get())))
        hb_set_add(hb_subset_input_unicode_set(wanted.get()), letter.codepoint);
    hb_set_add_range(hb_subset_input_unicode_set(wanted.get()), ' ', '~');
    hb_set_add_range(hb_subset_input_set(wanted.get(), HB_SUBSET_SETS_NAME_ID), HB_OT_NAME_ID_LICENSE,
                     HB_OT_NAME_ID_LICENSE_URL);
    for (const char* table : {"BASE", "GDEF", "GPOS", "GSUB"})
        hb_set_add(hb_subset_input_set(wanted.get(), HB_SUBSET_SETS_DROP_TABLE_TAG), hb_tag_from_string(table, 4));
    const auto subset = owned(hb_subset_or_fail(whole.get(), wanted.get()), hb_face_destroy);
    if (!subset) throw InputError("one of warpchalk's fonts is damaged");
    const auto packed = owned(hb_face_reference_blob(subset.get()), hb_blob_destroy);
    const std::span bytes(reinterpret_cast<const u8*>(hb_blob_get_data(packed.get(), nullptr)),
                          hb_blob_get_length(packed.get()));
    return fmt::format("@font-face {{ font-family: f{}; src: url(data:font/ttf,%{:02x}); }}\n", static_cast<int>(face),
                       fmt::join(bytes, "%"));
}

}  // namespace

void WebPage::add(const Drawing& drawing, const SlideText& text) {
    const auto source = std::ranges::find(sources_, text.source) - sources_.begin();
    if (source == std::ssize(sources_)) sources_.push_back(text.source);
    slides_ += fmt::format(R"(<li data-shapes="{}" data-source="{}" data-line="{}"><p>{}</p><p>{}</p><p>{}</p></li>)",
                           shapes_.add(drawing), source, text.line, markup_text(text.label), markup_text(text.caption),
                           markup_text(text.note));
    slides_ += '\n';
}

std::string WebPage::html(const std::string& title, PictureSize size, const Theme& theme,
                          const Renderer& renderer) const {
    const std::string shapes = shapes_.definitions();
    std::string sources;
    for (const std::string& source : sources_) sources += "<code>" + markup_text(source) + "</code>";
    const std::string all_text = shapes + slides_ + sources;
    std::string fonts;
    for (const Face face : {Face::sans, Face::bold, Face::mono})
        fonts += font_rule(face, renderer.font_file(face), all_text);
    const std::string colours = fmt::format(
        ":root {{ --window: {}; --panel: {}; --raised: {}; --rule: {}; --text: {}; --muted: {}; --accent: {}; "
        "color-scheme: {}; }}",
        css_colour(theme.window), css_colour(theme.panel), css_colour(theme.raised), css_colour(theme.rule),
        css_colour(theme.text), css_colour(theme.muted), css_colour(theme.accent),
        theme.window.green < theme.text.green ? "dark" : "light");
    return fmt::format(page_frame, fmt::arg("title", markup_text(title)), fmt::arg("colours", colours),
                       fmt::arg("style", page_style), fmt::arg("fonts", fonts), fmt::arg("width", size.width),
                       fmt::arg("height", size.height), fmt::arg("shapes", shapes), fmt::arg("slides", slides_),
                       fmt::arg("sources", sources), fmt::arg("script", page_script));
}

}  // namespace warpchalk::gui
