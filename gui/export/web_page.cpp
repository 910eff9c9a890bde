#include "gui/export/web_page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/export/fonts.hpp"
#include "gui/model/course/page_words.hpp"
#include "gui/model/editing/source_model.hpp"
#include "gui/model/files/slides.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

constexpr const char* page_style = R"(
body { margin: 0; height: 100vh; display: flex; flex-direction: column; background: var(--window); color: var(--text);
  font: 16px warpchalk-sans, sans-serif; }
main { flex: 1; min-height: 0; display: flex; }
svg { flex: 1; min-width: 0; height: 100%; fill: none; }
text { white-space: pre; text-rendering: geometricPrecision; }
.f0 { font-family: warpchalk-sans, warpchalk-symbols, sans-serif; }
.f1, #caption { font-family: warpchalk-bold, warpchalk-symbols, sans-serif; }
.f2, pre { font-family: warpchalk-mono, warpchalk-symbols, monospace; }
.f3 { font-family: warpchalk-italic, warpchalk-symbols, sans-serif; }
aside { width: min(38em, 45vw); overflow: auto; margin: 12px 12px 0 0; padding: 0 18px; border-radius: 8px;
  background: var(--panel); }
#note { white-space: pre-wrap; }
pre { font-size: 14px; line-height: 1.5; tab-size: 4; }
mark { display: inline-block; min-width: 100%; background: var(--rule); color: inherit; }
nav { display: flex; gap: 10px; align-items: center; padding: 10px 14px; }
nav input { flex: 1; min-width: 3em; accent-color: var(--accent); }
nav span { color: var(--muted); white-space: nowrap; }
button { font: inherit; color: inherit; background: var(--raised); border: 0; border-radius: 6px; padding: 6px 14px;
  cursor: pointer; }
button:disabled { color: var(--muted); cursor: default; }
.covered { display: block; height: auto; }
.covered > :not(#cover), :not(.covered) > #cover, #cover:empty ~ nav #to-cover { display: none; }
@media print { .covered { background: none; } }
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

function showLinked() {
  const number = parseInt(location.hash.slice(1));
  const covered = document.body.classList.toggle('covered', !number && part('cover').hasChildNodes());
  if (!covered) show((number || 1) - 1);
}

const toCover = () => { if (part('cover').hasChildNodes()) location.hash = ''; };
const next = () => show(shown + 1);
const back = () => show(shown - 1);
const toggleText = () => { part('text').hidden = !part('text').hidden; show(shown); };
const toggleFull = () => document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
const keys = new Map(Object.entries({
  ArrowRight: next, ArrowDown: next, PageDown: next, ' ': next, ArrowLeft: back, ArrowUp: back, PageUp: back,
  Home: () => show(0), End: () => show(slides.length), t: toggleText, f: toggleFull, Escape: toCover,
}));
addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey || !keys.has(event.key)) return;
  if (document.body.matches('.covered')) return;
  if (event.key === ' ' && event.target.matches('button')) return;
  event.preventDefault();
  keys.get(event.key)();
});
addEventListener('hashchange', showLinked);
part('to-cover').onclick = toCover;
part('next').onclick = next;
part('back').onclick = back;
part('stage').onclick = (event) => getSelection().isCollapsed && !event.target.closest('a') && next();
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
  content="default-src 'none'; font-src data:; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>{colours}{style}{fonts}</style>
<body class="{mode}">
<div id="cover">{cover}</div>
<main>
<svg id="stage" role="img" viewBox="0 0 {width} {height}"><defs>{shapes}</defs><g id="picture"></g></svg>
<aside id="text" hidden><p id="caption" aria-live="polite"></p><p id="note"></p><pre id="source"></pre></aside>
</main>
<nav>
<button id="to-cover" title="Esc">Marks</button>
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

SlideText slide_text(const Scene& scene, const std::string& label) {
    SlideText text{.label = label, .caption = scene.stage.caption};
    text.note = markdown::plain_text(scene.session.window.lecture.walking ? note_words(scene.session)
                                                                          : page_words(scene.session).text);
    const SourceModel source = source_model(scene.session);
    if (source.file == nullptr) return text;
    for (const std::string_view line : source.file->lines) text.source.append(line).append("\n");
    text.line = source.line;
    return text;
}

}  // namespace

void WebPage::add(const Drawing& drawing, const SlideText& text) {
    const auto source = std::ranges::find(sources_, text.source) - sources_.begin();
    if (source == std::ssize(sources_)) sources_.push_back(text.source);
    slides_ += fmt::format(R"(<li data-shapes="{}" data-source="{}" data-line="{}"><p>{}</p><p>{}</p><p>{}</p></li>)",
                           shapes_.add(drawing), source, text.line, markup_text(text.label), markup_text(text.caption),
                           markup_text(text.note));
    slides_ += '\n';
    ++frames_;
}

void add_to_web_page(WebPage& page, Tracer& tracer, const Session& session, const std::string& label) {
    const std::shared_ptr<const Scene> whole = prepare_scene(session);
    Scene scene = *whole;
    scene.bare = true;
    page.add(tracer.trace(scene), slide_text(scene, label));
}

std::string WebPage::html(const std::string& title, PictureSize size, const Theme& theme,
                          const std::string& cover) const {
    const std::string shapes = shapes_.definitions();
    std::string sources;
    for (const std::string& source : sources_) sources += "<code>" + markup_text(source) + "</code>";
    std::string fonts;
    for (const Face face : all_faces) {
        const bool is_in_frame = face != Face::italic && face != Face::symbols;
        fonts +=
            font_rule(face, shapes_.text_in(face) + (is_in_frame ? page_frame + slides_ + sources : ""), font_subset);
    }
    const std::string colours = fmt::format(
        ":root {{ --window: {}; --panel: {}; --raised: {}; --rule: {}; --text: {}; --muted: {}; --accent: {}; "
        "color-scheme: {}; }}",
        css_colour(theme.window), css_colour(theme.panel), css_colour(theme.raised), css_colour(theme.rule),
        css_colour(theme.text), css_colour(theme.muted), css_colour(theme.accent),
        theme.window.green < theme.text.green ? "dark" : "light");
    return fmt::format(page_frame, fmt::arg("title", markup_text(title)), fmt::arg("colours", colours),
                       fmt::arg("style", page_style), fmt::arg("fonts", fonts), fmt::arg("width", size.width),
                       fmt::arg("height", size.height), fmt::arg("shapes", shapes), fmt::arg("slides", slides_),
                       fmt::arg("sources", sources), fmt::arg("script", page_script), fmt::arg("cover", cover),
                       fmt::arg("mode", cover.empty() ? "" : "covered"));
}

}  // namespace warpchalk::gui
