// The matrices of a tensor-core instruction, by the lane that holds each element.
#include <fmt/format.h>

#include <algorithm>

#include "gui/model/registers/registers_model.hpp"
#include "gui/model/registers/value_types.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/isa/matrix.hpp"

namespace warpchalk::gui {
namespace {

using PlaceOfElement = FunctionRef<MatrixFragment::Place(u32 lane, u32 element)>;

FragmentMatrix matrix_of(std::string name, const MatrixFragment& fragment, PlaceOfElement place_of,
                         const inspect::ElementType& type, const WarpView& warp) {
    const std::string size = fmt::format("{} × {}", fragment.rows, fragment.columns);
    FragmentMatrix matrix{.name = std::move(name),
                          .details = {fmt::format("{} · {}", size, ptx::name_of(fragment.type)), size},
                          .rows = fragment.rows,
                          .columns = fragment.columns,
                          .run = fragment.run,
                          .runs_down = fragment.run > 1 && place_of(0, 1).row != 0,
                          .cells = std::vector<FragmentCell>(fragment.rows * fragment.columns)};
    const Registers registers(const_cast<std::byte*>(warp.cells(0)));
    for (u32 lane = 0; lane < matrix_lanes; ++lane) {
        for (u32 element = 0; element < fragment.elements(); ++element) {
            const auto [row, column] = place_of(lane, element);
            matrix.cells[row * fragment.columns + column] = {lane, element,
                                                             lane_value(type, fragment.read(registers, lane, element))};
        }
    }
    return matrix;
}

FragmentMatrix matrix_of(std::string name, const MatrixFragment& fragment, const WarpView& warp) {
    return matrix_of(
        std::move(name), fragment, [&](u32 lane, u32 element) { return fragment.place(lane, element); },
        type_in_register(fragment.type), warp);
}

void add_product(const MatrixProduct& product, const WarpView& warp, FragmentPicture& picture, RegistersModel& model) {
    picture.matrices = {matrix_of("A", product.a, warp), matrix_of("B", product.b, warp),
                        matrix_of("D", product.d, warp)};
    picture.matrices[1].sign = "×";
    picture.matrices[2].sign = "→";
    for (const auto& [index, input] : {std::pair{0U, &product.a}, std::pair{1U, &product.b}}) {
        if (std::ranges::find_first_of(input->slots, product.d.slots) == input->slots.end()) continue;
        for (FragmentCell& cell : picture.matrices[index].cells) cell.value = {"", "overwritten by D"};
    }
    picture.remark = "D = A × B + C, and C is held as D is.";
    model.caption += fmt::format(" multiplies {} × {} by {} × {} on a tensor core: {} operations in one instruction.",
                                 product.a.rows, product.a.columns, product.b.rows, product.b.columns,
                                 with_commas(u64{2} * product.a.rows * product.a.columns * product.b.columns));
}

// Lane 0 has a fragment's first element.
void add_fragment_transfer(const MatrixTransfer& transfer, const std::vector<LaneAccess>& places, const WarpView& warp,
                           FragmentPicture& picture, RegistersModel& model) {
    const MatrixFragment& fragment = transfer.fragment;
    const bool loads = transfer.address.kind == AccessKind::load;
    picture.matrices = {matrix_of(std::string(1, "ABCD"[static_cast<u32>(*transfer.role)]), fragment, warp)};
    const std::string where =
        places.empty() ? "" : fmt::format(" that starts at {}", element_text(places[0], fragment.element_bytes()));
    picture.remark = fmt::format("Memory has it {}.", transfer.by_columns ? "column by column" : "row by row");
    model.caption += fmt::format(" {} a {} × {} fragment{}: each lane holds {}.", loads ? "loads" : "stores",
                                 fragment.rows, fragment.columns, where, counted(fragment.elements(), "element"));
}

void add_tile_transfer(const MatrixTransfer& transfer, const std::vector<LaneAccess>& places, const WarpView& warp,
                       FragmentPicture& picture, RegistersModel& model) {
    constexpr u32 side = 8;
    constexpr u32 element_bytes = 2;
    // The instruction moves bits, so only the array says what they are.
    inspect::ElementType type{.size = element_bytes};
    if (!places.empty() && places[0].array != nullptr && places[0].array->element.size == element_bytes)
        type = places[0].array->element;
    const FragmentMatrix all = matrix_of(
        "", transfer.fragment, [&](u32 lane, u32 element) { return transfer.place(lane, element); }, type, warp);
    const u32 tiles = all.rows / side;
    for (u32 tile = 0; tile < tiles; ++tile) {
        const std::span cells = std::span(all.cells).subspan(tile * side * side, side * side);
        picture.matrices.push_back({fmt::format("tile {}", tile),
                                    {},
                                    side,
                                    side,
                                    all.run,
                                    all.runs_down,
                                    {cells.begin(), cells.end()},
                                    tile * side});
        const auto first = std::ranges::find(places, tile * side, &LaneAccess::lane);
        if (first != places.end()) picture.matrices.back().details = {element_text(*first, element_bytes)};
    }
    picture.remark = "The lane beside a row gives its address.";
    model.caption +=
        fmt::format(" {} {} of 8 × 8{}: each lane has two elements of a tile in one register.",
                    transfer.address.kind == AccessKind::load ? "loads" : "stores",
                    tiles == 1 ? "one tile" : number_word(tiles) + " tiles", transfer.by_columns ? ", transposed" : "");
}

// "A[2][2] = 1   A[2][3] = -2", for each run that the lane holds.
std::vector<std::string> held_by_lane(const FragmentPicture& picture, u32 lane) {
    std::vector<std::string> lines;
    for (const FragmentMatrix& matrix : picture.matrices) {
        std::map<u32, std::string> held;
        for (u32 i = 0; i < matrix.cells.size(); ++i) {
            const FragmentCell& cell = matrix.cells[i];
            if (cell.lane == lane)
                held[cell.element] =
                    fmt::format("[{}][{}] = {}", i / matrix.columns, i % matrix.columns, cell.value.exact);
        }
        for (const auto& [element, text] : held) {
            if (element % 2 == 0) lines.push_back(matrix.name);
            lines.back() += "  " + text;
        }
    }
    return lines;
}

}  // namespace

void add_fragments(const Session& session, Position position, RegistersModel& model) {
    Run& run = *session.run;
    run.replay.seek(position);
    const Step& step = *run.replay.step();
    const WarpView warp = run.replay.warp();
    model.code = warp.kernel().info[step.pc].instruction->spelling();
    model.working = step.active;
    model.caption = warp_text(session.moment, true);
    const auto shown = session.show.find("fragments");
    FragmentPicture picture{.shows_values = shown != session.show.end() && shown->second == "values"};
    if (const MatrixTransfer* transfer = matrix_transfer(warp.kernel(), step.pc)) {
        const std::vector<LaneAccess> places =
            step.access ? lane_accesses(*step.access, warp, run.inspector) : std::vector<LaneAccess>{};
        (transfer->role ? add_fragment_transfer : add_tile_transfer)(*transfer, places, warp, picture, model);
    } else {
        add_product(*matrix_product(warp.kernel(), step.pc), warp, picture, model);
    }
    if (step.active != first_lanes(matrix_lanes)) {
        model.caption = fmt::format("{} comes to a fragment with only {} of the 32 lanes that it is spread over.",
                                    warp_text(session.moment, true), number_word(lane_count(step.active)));
        picture.shows_values = false;
        picture.remark = "Those in red are missing, so all is undefined.";
        for (FragmentMatrix& matrix : picture.matrices)
            for (FragmentCell& cell : matrix.cells) cell.value = {"", "undefined"};
    }
    model.side_heading = fmt::format("What lane {} holds", model.chosen_lane);
    model.side = held_by_lane(picture, model.chosen_lane);
    model.picture = std::move(picture);
}

}  // namespace warpchalk::gui
