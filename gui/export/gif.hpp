// An animated GIF, made a frame at a time. A frame stores only the pixels that changed, with a palette of its own.
#pragma once

#include <memory>
#include <string>

#include "gui/export/image.hpp"

struct GifFileType;

namespace warpchalk::gui {

class GifWriter {
public:
    // All frames have one size. One that repeats the last makes that last longer.
    void add(Image frame, double seconds);
    // The file's bytes. It plays for ever, with this pause at the end.
    std::string finish(double seconds);

private:
    void start(const Image& frame);
    void write_waiting_frame();

    std::string bytes_;
    std::shared_ptr<GifFileType> file_;
    Image shown_;
    Image waiting_;
    double waiting_seconds_ = 0;
};

}  // namespace warpchalk::gui
