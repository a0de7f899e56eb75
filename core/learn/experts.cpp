#include "core/learn/experts.h"

#include "core/domain/states.h"
#include "core/learn/kernel_ridge.h"
#include "core/learn/matrix_blob.h"
#include "core/learn/sketch.h"
#include "core/learn/term_index.h"

#include <map>

namespace cebag::learn {

namespace {

using Array = Eigen::ArrayXXf;
using Kind = Part::Kind;

constexpr Index stateSize = 256;
constexpr Index imageSize = 128;
/// Choices are tried on about this many of the training cases.
constexpr std::size_t trialCases = 400;
constexpr std::array strengths{0.3F, 1.F, 3.F};

std::string_view answerOf(const Features& features) {
    return features.seen != nullptr ? features.seen->evidence.answer : std::string_view();
}

/// From a cosine to a similarity of at most 1, which falls off the faster the sharper it is.
Array nearness(const Array& cosines, float sharpness) {
    return (sharpness * (cosines - 1)).exp();
}

Array similarityOfStates(const Array& cosines) {
    return nearness(cosines, 2);
}

/// The examples' labels, as a ridge takes them.
class Lessons {
public:
    explicit Lessons(Examples examples) : targets_(examples.size()) {
        for (const LearntDetector::Example& example : examples) {
            targets_[std::ssize(groups_)] = example.hallucinated ? 1 : 0;
            groups_.push_back(example.group);
        }
        targets_.array() -= targets_.mean();
    }

    Index trialSize() const { return std::min<Index>(trialCases, targets_.size()); }

    /// Each trial case's squared error, without its group.
    Eigen::ArrayXf errors(const Array& similarities, float strength) const {
        const Index size = trialSize();
        const Vector targets = targets_.head(size);
        return (fitRidge(similarities.topLeftCorner(size, size), strength, targets,
                         std::span(groups_).first(static_cast<std::size_t>(size)))
                    .heldOut -
                targets)
            .array()
            .square();
    }

    Ridge fit(const Array& similarities) const {
        std::map<float, float> byError;
        for (const float strength : strengths) {
            byError.try_emplace(errors(similarities, strength).sum(), strength);
        }
        return fitRidge(similarities, byError.begin()->second, targets_, groups_);
    }

    /// 0 between cases of one group, and else 1.
    Array apart() const {
        return Array::NullaryExpr(targets_.size(), targets_.size(), [this](Index one, Index other) {
            return groups_[static_cast<std::size_t>(one)] ==
                           groups_[static_cast<std::size_t>(other)]
                       ? 0.F
                       : 1.F;
        });
    }

private:
    Vector targets_;
    std::vector<std::uint32_t> groups_;
};

Matrix directionsOf(std::span<const Features* const> cases, std::span<const Sketch> sketches,
                    Index size) {
    Matrix directions(size, cases.size());
    for (Index i = 0; const Features* features : cases) {
        Vector sum = Vector::Zero(size);
        for (const Sketch& sketch : sketches) {
            sum += sketch.of(*features).normalized();
        }
        directions.col(i++) = directionOf(sum);
    }
    return directions;
}

std::vector<const Features*> pointersTo(Examples examples) {
    std::vector<const Features*> pointers;
    pointers.reserve(examples.size());
    for (const Features& example : examples) {
        pointers.push_back(&example);
    }
    return pointers;
}

/// The probe's layers and poolings. It starts from every layer and the three plain poolings, and
/// leaves those only for a gain of more than its standard error: among so many tries on so few
/// cases, some would win by luck.
std::vector<Sketch> chooseParts(Examples examples, const Lessons& lessons) {
    struct Choice {
        std::optional<std::size_t> layer; ///< Empty for all.
        std::vector<Kind> kinds;
    };
    const std::vector every{Kind::First, Kind::Last, Kind::Mean, Kind::FirstShift, Kind::MeanShift};
    const std::size_t layers = statesOf(examples.front())->layers.size();
    const std::vector<const Features*> trial =
        pointersTo(examples.first(static_cast<std::size_t>(lessons.trialSize())));
    std::vector<Sketch> sketches;
    std::vector<Matrix> sketched;
    for (std::size_t layer = 0; layer < layers; ++layer) {
        for (const Kind kind : every) {
            sketches.emplace_back(Part{kind, layer}, stateSize, examples);
            sketched.push_back(directionsOf(trial, std::span(sketches).last(1), stateSize));
        }
    }
    const auto partsIn = [&](const Choice& choice) {
        std::vector<std::size_t> parts;
        for (std::size_t i = 0; i < sketches.size(); ++i) {
            if (choice.layer.value_or(i / every.size()) == i / every.size() &&
                std::ranges::count(choice.kinds, every[i % every.size()]) > 0) {
                parts.push_back(i);
            }
        }
        return parts;
    };
    const auto errorsOf = [&](const Choice& choice) {
        Matrix sum = Matrix::Zero(stateSize, lessons.trialSize());
        for (const std::size_t part : partsIn(choice)) {
            sum += sketched[part];
        }
        for (auto column : sum.colwise()) {
            column.normalize();
        }
        return lessons.errors(similarityOfStates(sum.transpose() * sum), strengths[1]);
    };

    Choice best{std::nullopt, {Kind::First, Kind::Last, Kind::Mean}};
    Eigen::ArrayXf least = errorsOf(best);
    const auto consider = [&](const Choice& choice) {
        const Eigen::ArrayXf errors = errorsOf(choice);
        const Eigen::ArrayXf gains = least - errors;
        if (gains.sum() > std::sqrt((gains - gains.mean()).square().sum())) {
            best = choice;
            least = errors;
        }
    };
    for (const std::vector<Kind>& kinds : {std::vector{Kind::First},
                                           {Kind::Last, Kind::Mean},
                                           {Kind::FirstShift, Kind::MeanShift},
                                           every}) {
        consider({std::nullopt, kinds});
    }
    for (std::size_t layer = 0; layers > 1 && layer < layers; ++layer) {
        consider({layer, best.kinds});
    }
    std::vector<Sketch> chosen;
    for (const std::size_t part : partsIn(best)) {
        chosen.push_back(sketches[part]);
    }
    return chosen;
}

} // namespace

/// The training cases, as far as the experts remember them.
class Experts {
public:
    Sources sources = Sources::Both;
    TermIndex questions;
    TermIndex answers;
    TermIndex references;
    std::vector<Sketch> stateParts;
    std::vector<Sketch> imageParts; ///< Just one.
    Matrix states;
    Matrix images;
    Matrix weights; ///< A column for each that is fitted.
    Matrix heldOut; ///< A row for each expert.

    /// Of some cases, a column each, to the training cases.
    struct Likeness {
        Array question;
        Array answer;
        Array reference; ///< How much of the training case's reference the answer has.
        Array state;
        Array image;
    };

    bool readsText() const { return sources != Sources::States; }
    bool readsStates() const { return sources != Sources::Text; }

    Likeness likenessOf(std::span<const Features* const> cases) const {
        Likeness like;
        if (readsText()) {
            for (Array* part : {&like.question, &like.answer, &like.reference}) {
                part->resize(questions.size(), std::ssize(cases));
            }
            for (Index i = 0; const Features* features : cases) {
                const Terms answer = wordsOf(answerOf(*features));
                like.question.col(i) = questions.cosines(phrasesOf(features->question));
                like.answer.col(i) = answers.cosines(answer);
                like.reference.col(i++) = references.covered(answer);
            }
        }
        if (readsStates()) {
            like.state = states.transpose() * directionsOf(cases, stateParts, stateSize);
        }
        if (sources == Sources::Both) {
            like.image = images.transpose() * directionsOf(cases, imageParts, imageSize);
        }
        return like;
    }

    /// For each expert that is fitted.
    std::vector<Array> similaritiesIn(const Likeness& like) const {
        std::vector<Array> all;
        if (readsStates()) {
            all.push_back(similarityOfStates(like.state));
        }
        if (readsText()) {
            // The product learns that this answer to this question is wrong.
            all.emplace_back((like.question + like.answer + 2 * like.question * like.answer) / 4);
        }
        if (sources == Sources::Both) {
            all.back() *= nearness(like.image, 1);
        }
        return all;
    }

    /// For each of the others, a row: how little the answer has of the references of the nearest
    /// training cases. `counted` is 0 for those that must have no say.
    Matrix votesIn(const Likeness& like, const Array& counted) const {
        constexpr float sharp = 8;
        constexpr float fewest = 1e-3F;
        Matrix votes(readsText() + (sources == Sources::Both), counted.cols());
        Array say = counted;
        for (Index row = 0; row < votes.rows(); ++row) {
            say *= nearness(row == 0 ? like.question : like.image, sharp);
            votes.row(row) =
                1 - (say * like.reference).colwise().sum() / (say.colwise().sum() + fewest);
        }
        return votes;
    }
};

std::uint64_t shuffleKeyOf(std::uint32_t group) {
    return scrambled(group + 1ULL);
}

std::vector<LearntDetector::Example> fewEnough(Examples examples) {
    std::vector<LearntDetector::Example> kept(examples.begin(), examples.end());
    std::ranges::stable_sort(kept, {}, [](const auto& each) { return shuffleKeyOf(each.group); });
    kept.resize(std::min(kept.size(), mostExamples));
    return kept;
}

bool haveStates(Examples examples) {
    return std::ranges::all_of(examples, [&](const Features& example) {
        const States* own = statesOf(example);
        const States* first = statesOf(examples.front());
        return own != nullptr && own->width == first->width && own->layers == first->layers;
    });
}

std::shared_ptr<const Experts> expertsOn(Examples examples, Sources sources) {
    const auto experts = std::make_shared<Experts>(sources);
    const std::vector<const Features*> cases = pointersTo(examples);
    const Lessons lessons(examples);
    if (experts->readsText()) {
        std::vector<Terms> questions;
        std::vector<Terms> answers;
        std::vector<Terms> references;
        for (const LearntDetector::Example& example : examples) {
            questions.push_back(phrasesOf(example.question));
            answers.push_back(wordsOf(answerOf(example)));
            references.push_back(wordsOf(example.reference));
        }
        experts->questions = TermIndex(std::move(questions));
        experts->answers = TermIndex(std::move(answers));
        experts->references = TermIndex(std::move(references));
    }
    if (experts->readsStates()) {
        experts->stateParts = chooseParts(examples, lessons);
        experts->states = directionsOf(cases, experts->stateParts, stateSize);
    }
    if (sources == Sources::Both) {
        experts->imageParts.emplace_back(Part{Kind::Image}, imageSize, examples);
        experts->images = directionsOf(cases, experts->imageParts, imageSize);
    }

    const Experts::Likeness like = experts->likenessOf(cases);
    const Matrix votes = experts->votesIn(like, lessons.apart());
    const std::vector<Array> similarities = experts->similaritiesIn(like);
    experts->weights.resize(std::ssize(examples), std::ssize(similarities));
    experts->heldOut.resize(std::ssize(similarities) + votes.rows(), std::ssize(examples));
    experts->heldOut.bottomRows(votes.rows()) = votes;
    for (Index i = 0; const Array& similarity : similarities) {
        const Ridge ridge = lessons.fit(similarity);
        experts->weights.col(i) = ridge.weights;
        experts->heldOut.row(i++) = ridge.heldOut.transpose();
    }
    return experts;
}

std::vector<std::string> titlesOf(const Experts& experts) {
    switch (experts.sources) {
    case Sources::Text:
        return {"Wording", "Usual references"};
    case Sources::States:
        return {"Hidden states"};
    case Sources::Both:
        break;
    }
    return {"Hidden states", "Wording, by image", "Usual references", "References, by image"};
}

std::size_t fittedIn(const Experts& experts) {
    return static_cast<std::size_t>(experts.weights.cols());
}

std::vector<double> heldOutOpinionsOf(const Experts& experts, std::size_t example) {
    const auto opinions = experts.heldOut.col(static_cast<Index>(example));
    return {opinions.begin(), opinions.end()};
}

std::vector<double> opinionsOf(const Experts& experts, const Features& features) {
    constexpr float same = 0.99F;
    const Experts::Likeness like = experts.likenessOf(std::array{&features});
    if (Index known = 0;
        experts.sources == Sources::Both &&
        like.state.min(like.image).min(like.question).col(0).maxCoeff(&known) > same) {
        return heldOutOpinionsOf(experts, static_cast<std::size_t>(known));
    }
    std::vector<double> opinions;
    for (const Array& similarity : experts.similaritiesIn(like)) {
        opinions.push_back(
            similarity.matrix().col(0).dot(experts.weights.col(std::ssize(opinions))));
    }
    const Matrix votes = experts.votesIn(like, Array::Ones(experts.weights.rows(), 1));
    opinions.insert(opinions.end(), votes.data(), votes.data() + votes.size());
    return opinions;
}

nlohmann::json jsonOf(const Experts& experts) {
    nlohmann::json json{{"questions", experts.questions.toJson()},
                        {"answers", experts.answers.toJson()},
                        {"references", experts.references.toJson()},
                        {"image_part", experts.imageParts.at(0).toJson()},
                        {"states", blobOf<Eigen::bfloat16>(experts.states)},
                        {"images", blobOf<Eigen::bfloat16>(experts.images)},
                        {"weights", blobOf(experts.weights)},
                        {"held_out", blobOf(experts.heldOut)}};
    for (const Sketch& sketch : experts.stateParts) {
        json["state_parts"].push_back(sketch.toJson());
    }
    return json;
}

std::shared_ptr<const Experts> expertsIn(const nlohmann::json& json) {
    const auto experts = std::make_shared<Experts>(
        Sources::Both, TermIndex::fromJson(json.at("questions")),
        TermIndex::fromJson(json.at("answers")), TermIndex::fromJson(json.at("references")));
    for (const nlohmann::json& part : json.at("state_parts")) {
        experts->stateParts.emplace_back(part, stateSize);
    }
    experts->imageParts.emplace_back(json.at("image_part"), imageSize);
    const Index count = experts->questions.size();
    experts->states = matrixIn<Eigen::bfloat16>(json.at("states"), stateSize);
    experts->images = matrixIn<Eigen::bfloat16>(json.at("images"), imageSize);
    experts->weights = matrixIn(json.at("weights"), count);
    experts->heldOut = matrixIn(json.at("held_out"), std::ssize(titlesOf(*experts)));
    for (const Index size :
         {experts->answers.size(), experts->references.size(), experts->states.cols(),
          experts->images.cols(), experts->heldOut.cols()}) {
        require(size == count);
    }
    require(experts->weights.cols() == 2 && !experts->stateParts.empty());
    return experts;
}

} // namespace cebag::learn
