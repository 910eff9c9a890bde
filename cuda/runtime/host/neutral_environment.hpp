#pragma once

#include <cfenv>
#include <clocale>

namespace warpchalk::runtime {

// The program may have chosen its own rounding, flushing of denormals or decimal comma.
class NeutralEnvironment {
public:
    NeutralEnvironment() {
        static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
        locale_ = uselocale(plain);
        std::fegetenv(&floating_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~NeutralEnvironment() {
        std::fesetenv(&floating_);
        uselocale(locale_);
    }
    NeutralEnvironment(const NeutralEnvironment&) = delete;
    NeutralEnvironment& operator=(const NeutralEnvironment&) = delete;

private:
    std::fenv_t floating_{};
    locale_t locale_;
};

}  // namespace warpchalk::runtime
