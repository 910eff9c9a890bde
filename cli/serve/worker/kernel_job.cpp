#include <algorithm>

#include "cli/serve/worker/hidden_paths.hpp"
#include "cli/serve/worker/jobs.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "scenarios/grading/class/own_work.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"
#include "scenarios/site/orders.hpp"
#include "scenarios/site/site_files.hpp"

namespace warpchalk::serve {
namespace {

constexpr const char* unconfirmed_note =
    "\nThe server was too busy to ask nvcc too, which knows more of the standard library. If this looks right, try "
    "again.";

// No header that nvcc has, and NVRTC lacks, would put the punctuation right.
bool is_syntax_error(const std::exception_ptr& complaint) {
    try {
        std::rethrow_exception(complaint);
    } catch (const SourceError& error) {
        const auto first = std::ranges::find_if(error.diagnostics(), &Diagnostic::is_error);
        return first != error.diagnostics().end() && first->message.starts_with("expected a \"");
    } catch (const InputError&) {
        return false;
    }
}

// nvcc takes as long as twenty kernels do, so the server says when there is room for it.
grading::OwnWork compile_solution(const Job& job, const KernelRequest& request, bool& is_confirmed) {
    const auto ask_for_time = [&](const std::exception_ptr& complaint) {
        if (complaint && is_syntax_error(complaint)) std::rethrow_exception(complaint);
        job.channel.send(complaint ? Message::Kind::wants_time : Message::Kind::needs_time);
        const std::optional<Message> reply = job.channel.receive();
        is_confirmed = reply && reply->kind == Message::Kind::granted;
        if (!is_confirmed && complaint) std::rethrow_exception(complaint);
    };
    return compile_own_work(grading::load_exercise(job.folder), request, [&](grading::SolutionCompiler& compiler) {
        compiler.note_confined();
        compiler.call_before_nvcc(ask_for_time);
    });
}

}  // namespace

Message compile_ordered_kernel(const Job& job, const std::string& source_name) {
    KernelRequest request = site::decode_kernel_order(job.order).request;
    if (!source_name.empty()) request.source.name = source_name;
    request.folder = job.folder;
    grading::OwnWork work;
    bool is_confirmed = true;
    if (is_exercise_folder(job.folder)) {
        work = compile_solution(job, request, is_confirmed);
    } else {
        allow_launches_in(request);
        work.kernel = compile_kernel(request);
    }
    site::KernelAnswer answer{.obstacle = without_server_paths(work.obstacle) + (is_confirmed ? "" : unconfirmed_note)};
    if (work.failure) {
        answer.failure = without_server_paths(work.failure);
    } else {
        CompiledKernel kernel = site::portable_kernel(*work.kernel);
        for (Diagnostic& warning : kernel.warnings) warning.message = without_server_paths(warning.message);
        answer.kernel = std::make_shared<const CompiledKernel>(std::move(kernel));
    }
    return {is_confirmed ? Message::Kind::answer : Message::Kind::passing_answer, site::encode_answer(answer)};
}

}  // namespace warpchalk::serve
