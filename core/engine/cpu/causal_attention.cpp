#include "core/engine/cpu/parts.h"

#include <atomic>
#include <cmath>

namespace cebag::engine::cpu {

namespace {

static_assert(panel == panelWidth);

/// Reads a shared prefix where it lies, and works on all the sequences of a step at once.
template <typename T>
class CausalAttention : public Attention {
public:
    CausalAttention(const TextSpec& spec, std::span<const Step> steps, Geometry geometry)
        : queryHeads_(spec.heads),
          keyHeads_(spec.keyValueHeads),
          size_(spec.headSize),
          paddedSize_(roundedUp(size_, panel)),
          scale_(static_cast<float>(spec.attentionScale.value_or(1 / std::sqrt(spec.headSize)))),
          geometry_(std::move(geometry)) {
        constexpr Count queriesPerJob = 8 * tileRows;
        const Count group = queryHeads_ / keyHeads_;
        for (const Step& step : steps) {
            const Count first = std::ssize(places_);
            for (Count index = 0; index < std::ssize(step.ids); ++index) {
                places_.push_back({step.history, step.history->tail.length + index});
            }
            const Count end = std::ssize(places_) * group;
            for (Count keyHead = 0; keyHead < keyHeads_; ++keyHead) {
                for (Count query = first * group; query < end; query += queriesPerJob) {
                    jobs_.push_back({keyHead, query, std::min(end, query + queriesPerJob)});
                }
            }
            longest_ = std::max(longest_, step.history->length() + std::ssize(step.ids));
        }
    }

    at::Tensor apply(std::int64_t layer, const at::Tensor& heads, const Norm* queryNorm,
                     const Norm* keyNorm) const override {
        const Scratch<T> key(size_);
        forEachRow(heads.flatten(1), [&](Count row) {
            float* const own = heads.data_ptr<float>() + row * heads.stride(0);
            turn(row, own, 0, queryHeads_, queryNorm);
            turn(row, own, queryHeads_, queryHeads_ + keyHeads_, keyNorm);
            remember(layer, places_[row], own + queryHeads_ * size_, key.own());
        });

        at::Tensor output =
            at::empty({heads.size(0), queryHeads_ * size_}, c10::CppTypeToScalarType<T>::value);
        const Scratch<float> scratch(tileRows * (longest_ + panel + paddedSize_));
        // Jobs differ in size. Which thread takes one changes no number.
        std::atomic<std::size_t> next = 0;
        at::parallel_for(0, std::ssize(jobs_), 1, [&](Count, Count) {
            std::vector<Stretch<T>> stretches;
            for (std::size_t job = next++; job < jobs_.size(); job = next++) {
                attend(layer, jobs_[job], heads, output, stretches, scratch.own());
            }
        });
        return output;
    }

private:
    /// Where a row's key and value go.
    struct Place {
        const History* history = nullptr;
        Count index = 0;
    };
    /// Some of the queries that use one head of one sequence's keys, numbered row by row.
    struct Job {
        Count keyHead = 0;
        Count first = 0;
        Count end = 0;
    };

    Stretch<T> stretchOf(const KeyValues& part, Count layer, Count head) const {
        const at::IntArrayRef strides = part.storage.strides();
        T* const keys =
            static_cast<T*>(part.storage.data_ptr()) + layer * strides[0] + head * strides[2];
        return {keys, keys + strides[1], part.length};
    }

    void turn(Count row, float* heads, Count first, Count end, const Norm* norm) const {
        const Loops<float>& loops = loopsFor<float>();
        const Count half = size_ / 2;
        const float* const cosines = geometry_.cosines.const_data_ptr<float>() + row * half;
        const float* const sines = geometry_.sines.const_data_ptr<float>() + row * half;
        for (float* head = heads + first * size_; head != heads + end * size_; head += size_) {
            if (norm != nullptr) {
                loops.normalise(head, size_, rowNormOf(*norm), head);
            }
            loops.turn(head, half, cosines, sines);
        }
    }

    void remember(Count layer, const Place& place, const float* keysAndValues, T* key) const {
        const Loops<T>& loops = loopsFor<T>();
        const Count column = place.index % panel;
        for (Count head = 0; head < keyHeads_; ++head) {
            const Stretch<T> tail = stretchOf(place.history->tail, layer, head);
            loops.scale(keysAndValues + head * size_, size_, 1, key);
            T* const keys = tail.keys + (place.index - column) * paddedSize_ + column;
            for (Count at = 0; at < size_; ++at) {
                keys[at * panel] = key[at];
            }
            loops.scale(keysAndValues + (keyHeads_ + head) * size_, size_, 1,
                        tail.values + place.index * paddedSize_);
        }
    }

    void attend(Count layer, const Job& job, const at::Tensor& heads, const at::Tensor& output,
                std::vector<Stretch<T>>& stretches, float* scratch) const {
        const Count group = queryHeads_ / keyHeads_;
        const History& history = *places_[job.first / group].history;
        stretches.clear();
        for (const auto& part : history.prefix) {
            stretches.push_back(stretchOf(*part, layer, job.keyHead));
        }
        // The tail's length does not yet count this step; the sights say where it ends.
        stretches.emplace_back(stretchOf(history.tail, layer, job.keyHead)).length = longest_;

        const auto* const queries = heads.const_data_ptr<float>();
        T* const outputs = output.data_ptr<T>();
        std::array<typename Tile<T>::Row, tileRows> rows;
        for (Count first = job.first; first < job.end; first += tileRows) {
            const Count count = std::min(tileRows, job.end - first);
            for (Count index = 0; index < count; ++index) {
                const Count row = (first + index) / group;
                const Count column = (job.keyHead * group + (first + index) % group) * size_;
                const Sight& sight = geometry_.sights[row];
                rows[index] = {queries + row * heads.stride(0) + column, sight.from, sight.to,
                               outputs + row * queryHeads_ * size_ + column};
            }
            loopsFor<T>().attend(
                {rows.data(), count, stretches.data(), size_, paddedSize_, scale_, scratch});
        }
    }

    Count queryHeads_;
    Count keyHeads_;
    Count size_;
    Count paddedSize_;
    float scale_;
    Geometry geometry_;
    std::vector<Place> places_;
    std::vector<Job> jobs_;
    Count longest_ = 0;
};

} // namespace

std::unique_ptr<Attention> causalAttention(const TextSpec& spec, std::span<const Step> steps,
                                           Geometry geometry) {
    if (steps.front().history->tail.storage.scalar_type() == at::kFloat) {
        return std::make_unique<CausalAttention<float>>(spec, steps, std::move(geometry));
    }
    return std::make_unique<CausalAttention<c10::BFloat16>>(spec, steps, std::move(geometry));
}

} // namespace cebag::engine::cpu
