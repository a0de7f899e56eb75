#include "plugins/datasets/draft.h"

#include "core/tables/names.h"
#include "core/text/unicode.h"

namespace cebag::datasets {

namespace {

/// Gives the case its images, or says why it cannot be one.
std::string complete(Draft& draft, ImageFinder& finder) {
    if (!draft.fault.empty()) {
        return draft.fault;
    }
    if (draft.item.question.empty()) {
        return "It has no question.";
    }
    if (draft.images.empty() && draft.item.passage.empty()) {
        return "It names no image.";
    }
    for (const ImageChoice& image : draft.images) {
        const Result<Source> found = image.embedded ? image.embedded : finder.sourceOf(image.name);
        if (!found.ok()) {
            return trimmed(found.error().what());
        }
        const Source source = image.frame ? withFrame(found.value(), *image.frame) : found.value();
        draft.item.images.push_back(image.window ? withWindow(source, image.window) : source);
    }
    return {};
}

} // namespace

Draft::Draft(const Row& source, std::string_view question, std::string_view reference)
    : row(source.number), fault(source.fault), item{.question = trimmed(question)} {
    if (std::string answer = trimmed(reference); !answer.empty()) {
        item.closed = isYesOrNo(answer);
        item.reference = std::move(answer);
    }
}

std::vector<ImageChoice> imagesIn(const Row& row, std::size_t column) {
    std::vector<ImageChoice> images;
    for (const EmbeddedImage& image : row.images) {
        if (image.column == column) {
            images.push_back({.embedded = image.source});
        }
    }
    if (images.empty()) {
        for (std::string& name : itemsOf(row[column])) {
            if (!name.empty()) {
                images.push_back({std::move(name)});
            }
        }
    }
    return images;
}

Dataset assemble(std::string name, std::vector<Draft> drafts, ImageFinder finder,
                 const std::stop_token& stop) {
    for (const Draft& draft : drafts) {
        throwIfStopped(stop);
        for (const ImageChoice& image : draft.images) {
            if (!image.embedded) {
                finder.add(image.name);
            }
        }
    }
    Dataset dataset{std::move(name)};
    dataset.cases.reserve(drafts.size());
    for (Draft& draft : drafts) {
        if (std::string fault = complete(draft, finder); fault.empty()) {
            dataset.cases.push_back(std::move(draft.item));
        } else {
            dataset.skipped.push_back({draft.row, std::move(fault), std::move(draft.list),
                                       std::move(draft.item.split),
                                       std::move(draft.item.language)});
        }
    }
    return dataset;
}

} // namespace cebag::datasets
