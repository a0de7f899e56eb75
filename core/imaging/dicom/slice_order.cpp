#include "core/imaging/dicom/slice_order.h"

#include <cmath>
#include <map>

namespace cebag::dicom {

namespace {

struct Placed {
    const Instance::Frame* frame;
    std::optional<double> position;

    /// Positions within a hundredth of a millimetre differ only by rounding.
    double place() const { return std::round(position.value_or(0) * 100); }
};

struct Stack {
    bool localiser;
    std::optional<Vector> normal;
    std::vector<Placed> frames;

    bool takes(const Instance& instance, const std::optional<Plane>& plane) const {
        constexpr double parallel =
            0.9999; // Within a degree, finer than the steps of a rotating view.
        return localiser == instance.localiser &&
               (normal && plane ? dot(*normal, plane->normal) > parallel : !normal && !plane);
    }
};

std::vector<Stack> stacksOf(std::span<const Instance> instances) {
    std::vector<const Instance*> acquired;
    std::ranges::transform(instances, std::back_inserter(acquired),
                           [](const Instance& instance) { return &instance; });
    std::ranges::stable_sort(acquired, {}, [](const Instance* instance) {
        return std::tie(instance->localiser, instance->number, instance->uid);
    });
    std::vector<Stack> stacks;
    for (const Instance* instance : acquired) {
        for (const Instance::Frame& frame : instance->frames) {
            const std::optional<Plane>& plane = frame.plane;
            auto stack = std::ranges::find_if(
                stacks, [&](const Stack& known) { return known.takes(*instance, plane); });
            if (stack == stacks.end()) {
                stack = stacks.insert(stack, {instance->localiser,
                                              plane ? std::optional(plane->normal) : std::nullopt});
            }
            const std::optional<Vector>& normal = stack->normal;
            stack->frames.push_back({&frame, normal && plane
                                                 ? std::optional(dot(*normal, plane->corner))
                                                 : std::nullopt});
        }
    }
    return stacks;
}

/// How often the most visited place is visited, or 1 if most are visited only once: the blocks of a
/// step-and-shoot CT overlap a little, and each has its own acquisition number.
std::size_t visitsOf(const std::vector<Placed>& frames) {
    std::map<double, std::size_t> visits;
    std::size_t most = 0;
    for (const Placed& placed : frames) {
        most = std::max(most, ++visits[placed.place()]);
    }
    return 2 * frames.size() >= 3 * visits.size() ? most : 1;
}

void appendSweeps(std::vector<Placed> frames, std::vector<Slice>& slices) {
    const std::size_t visits = frames.front().position ? visitsOf(frames) : 1;
    for (std::size_t mark = 0; visits > 1 && mark < std::tuple_size_v<Sweep>; ++mark) {
        std::map<double, std::vector<Placed>> sweeps;
        for (const Placed& placed : frames) {
            sweeps[placed.frame->sweep.at(mark)].push_back(placed);
        }
        // A mark with more values than that counts something else.
        if (sweeps.size() > 1 && sweeps.size() <= visits) {
            for (auto& [value, sweep] : sweeps) {
                appendSweeps(std::move(sweep), slices);
            }
            return;
        }
    }
    std::ranges::stable_sort(frames, {}, &Placed::place);
    for (const Placed& placed : frames) {
        slices.push_back({placed.frame->image, placed.position});
    }
}

} // namespace

std::vector<Slice> orderedSlices(std::span<const Instance> instances) {
    std::vector<Slice> slices;
    for (Stack& stack : stacksOf(instances)) {
        appendSweeps(std::move(stack.frames), slices);
    }
    return slices;
}

} // namespace cebag::dicom
