#include "core/learn/familiarity.h"

#include "core/learn/experts.h"
#include "core/learn/matrix_blob.h"
#include "core/learn/sketch.h"

namespace cebag::learn {

namespace {

constexpr Index sketchSize = 96;
/// How many times further from its nearest than 99 in 100 training cases a familiar one may be.
constexpr float margin = 1.15F;
/// Where the training cases are all alike, this allows for another precision or batch.
constexpr float leastReach = 0.4F;

/// One part of the training cases, and how far from the nearest another may lie.
struct Neighbourhood {
    Sketch sketch;
    Matrix known;
    float reach = 0;

    Vector distancesFrom(const Vector& place) const {
        return (known.colwise() - place).colwise().norm();
    }
    bool holds(const Features& features) const {
        return distancesFrom(sketch.of(features)).minCoeff() <= reach;
    }
};

Neighbourhood neighbourhoodOf(Part part, Examples examples) {
    Neighbourhood area{Sketch(part, sketchSize, examples), Matrix(sketchSize, examples.size())};
    for (Index i = 0; const Features& example : examples) {
        area.known.col(i++) = rounded(area.sketch.of(example));
    }
    std::vector<float> nearest;
    std::vector<Index> distinct;
    for (Index i = 0; const LearntDetector::Example& example : examples) {
        const Vector distances = area.distancesFrom(area.known.col(i));
        float least = HUGE_VALF;
        for (Index other = 0; const LearntDetector::Example& each : examples) {
            least = each.group == example.group ? least : std::min(least, distances[other]);
            ++other;
        }
        nearest.push_back(least);
        if (i == 0 || distances.head(i).minCoeff() > 0) {
            distinct.push_back(i);
        }
        ++i;
    }
    std::ranges::sort(nearest);
    area.reach = std::max(leastReach, margin * nearest[nearest.size() * 99 / 100]);
    area.known = area.known(Eigen::placeholders::all, distinct).eval();
    return area;
}

nlohmann::json jsonOf(const Neighbourhood& area) {
    return {{"sketch", area.sketch.toJson()},
            {"known", blobOf<Eigen::bfloat16>(area.known)},
            {"reach", area.reach}};
}

Neighbourhood neighbourhoodIn(const nlohmann::json& json) {
    Neighbourhood area{Sketch(json.at("sketch"), sketchSize),
                       matrixIn<Eigen::bfloat16>(json.at("known"), sketchSize), json.at("reach")};
    require(area.known.cols() > 0);
    return area;
}

} // namespace

class Familiarity {
public:
    Neighbourhood images;
    Neighbourhood questions;
};

std::shared_ptr<const Familiarity> familiarityOf(Examples examples) {
    if (!haveStates(examples)) {
        return nullptr;
    }
    const std::vector<LearntDetector::Example> kept = fewEnough(examples);
    return std::make_shared<const Familiarity>(neighbourhoodOf({Part::Kind::Image}, kept),
                                               neighbourhoodOf({Part::Kind::Question}, kept));
}

std::string whyUnlike(const Familiarity& familiarity, const Features& features) {
    if (statesOf(features) == nullptr) {
        return "It has no hidden states by which to tell that it is like them.";
    }
    if (!familiarity.images.holds(features)) {
        return "Its image is unlike theirs.";
    }
    return familiarity.questions.holds(features) ? "" : "Its question is unlike theirs.";
}

nlohmann::json jsonOf(const Familiarity& familiarity) {
    return {{"images", jsonOf(familiarity.images)}, {"questions", jsonOf(familiarity.questions)}};
}

std::shared_ptr<const Familiarity> familiarityIn(const nlohmann::json& json) {
    return std::make_shared<const Familiarity>(neighbourhoodIn(json.at("images")),
                                               neighbourhoodIn(json.at("questions")));
}

} // namespace cebag::learn
