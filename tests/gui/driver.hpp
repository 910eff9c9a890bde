// Works a window as a user would. Each action returns once the window has seen to it, and fails the test if it cannot.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gui/desktop/offscreen.hpp"
#include "gui/desktop/platform.hpp"
#include "gui/desktop/workbench.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {

class WindowDriver {
public:
    WindowDriver() = default;
    virtual ~WindowDriver() = default;
    WindowDriver(const WindowDriver&) = delete;
    WindowDriver& operator=(const WindowDriver&) = delete;

    // Keys as Canvas::take_key names them, with spaces between: "Ctrl+E Right ? Z".
    void press(const std::string& keys);
    void type(const std::string& text);
    // By its id and any index: "step", "finding 0". An item of an open menu is "item " and the start of its label.
    void click(const std::string& id);
    void click_text(const std::string& text);
    void click_at(gui::Point pixel);
    // These two do not wait for the work that they start.
    void press_and_go_on(const std::string& keys);
    void click_and_go_on(const std::string& id);

    // Whether the words are in the text of the last frame, whose pieces are joined by spaces.
    bool shows(const std::string& words) const;
    bool has_control(const std::string& id) const;
    gui::Point place_of(const std::string& id) const;
    const std::string& title() const { return title_; }
    const std::string& text() const { return text_; }

    // For what happens by itself: these look for up to a minute.
    bool comes_to_show(const std::string& words);
    bool title_comes_to(const std::string& words);
    void settle();

protected:
    virtual void send_keys(const std::vector<std::string>& keys) = 0;
    virtual void send_text(const std::string& text) = 0;
    virtual void send_pointer(gui::Point pixel, bool click) = 0;
    // Lets a little time pass, and gives the frame report.
    virtual std::string look() = 0;

private:
    struct Thing {
        std::string words;
        gui::Point at;
    };

    const Thing* find_control(const std::string& id) const;
    void read_report();
    bool comes_true(const std::function<bool()>& condition);

    std::vector<Thing> controls_;
    std::vector<Thing> texts_;
    std::string title_;
    std::string text_;
    gui::Point pointer_;
    bool settled_ = false;
    int settlings_ = 0;
};

// In this process, with its worker thread but no display: far cheaper than the real one.
class SimulatedWindow final : public WindowDriver {
public:
    explicit SimulatedWindow(const gui::Target& target, const gui::Place& place = {}, gui::PictureSize size = {},
                             const gui::Command& first = {});

    // That of the last frame.
    const gui::Session& session() const { return workbench_->scene()->session; }
    const gui::FrameLog& log() const { return *context_.surface.log; }
    bool has_focus(const std::string& id) const { return log().focus == id; }
    void submit(gui::Command command);
    void turn_wheel(gui::Point pixel, float notches);
    void drag(gui::Point from, gui::Point to);

private:
    void send_keys(const std::vector<std::string>& keys) override;
    void send_text(const std::string& text) override;
    void send_pointer(gui::Point pixel, bool click) override;
    std::string look() override;
    void draw_frame();
    // Gives ImGui some input, and draws frames until it has had it all.
    void feed(const std::function<void()>& input);

    gui::GuiContext context_;
    std::unique_ptr<gui::DesktopWorkbench> workbench_;
    gui::Worker::Clock::time_point last_frame_ = gui::Worker::Clock::now();
    gui::Worker::Clock::time_point last_watch_ = last_frame_;
};

// The program itself, on an X server of its own. The test is skipped where there is no Xvfb, xdotool or OpenGL.
class RealWindow final : public WindowDriver {
public:
    // It runs in `folder`, which holds its XDG folders too: "config" and "data".
    RealWindow(const TemporaryFolder& folder, const std::string& arguments, bool wait = true);
    explicit RealWindow(const std::string& arguments);
    ~RealWindow() override;

    const TemporaryFolder& folder() const { return folder_; }
    // By Ctrl+Q. Gives the exit status.
    int quit();
    // That it has used so far.
    double processor_seconds() const;

private:
    struct Processes;

    void start(const std::string& arguments, bool wait);
    void xdotool(const std::string& words) const;
    void send_keys(const std::vector<std::string>& keys) override;
    void send_text(const std::string& text) override;
    void send_pointer(gui::Point pixel, bool click) override;
    std::string look() override;

    std::unique_ptr<TemporaryFolder> own_folder_;
    const TemporaryFolder& folder_;
    std::string environment_;
    std::unique_ptr<Processes> processes_;
};

}  // namespace warpchalk::testing
