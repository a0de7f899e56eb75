#include "core/documents/formats.h"
#include "core/text/sentences.h"
#include "core/text/unicode.h"

#include <poppler/cpp/poppler-document.h>
#include <poppler/cpp/poppler-page.h>

#include <algorithm>
#include <format>
#include <mutex>

namespace cebag::documents {

namespace {

constexpr int pageLimit = 20'000;

std::string textOf(const poppler::page& page) {
    // In reading order, so that two columns are not mixed line by line.
    const poppler::byte_array bytes =
        page.text({}, poppler::page::non_raw_non_physical_layout).to_utf8();
    return trimmed({bytes.data(), bytes.size()});
}

/// The end of a sentence, without its start, could say the opposite.
void joinAcrossPages(Section& before, Section& after) {
    const std::string both = unwrapped(before.text + '\n' + after.text);
    const std::size_t seam = before.text.size();
    for (const TextSpan& sentence : sentenceSpansOf(both)) {
        if (sentence.start < seam && sentence.end > seam) {
            before.text = both.substr(0, sentence.end);
            after.text = trimmed(both.substr(sentence.end));
            return;
        }
    }
}

} // namespace

Document readPdf(std::string_view bytes, const std::string& name, const std::stop_token& stop) {
    static std::once_flag silenced;
    std::call_once(silenced, [] {
        poppler::set_debug_error_function([](const std::string&, void*) {}, nullptr);
    });
    const std::unique_ptr<poppler::document> pdf(poppler::document::load_from_raw_data(
        std::to_address(bytes.begin()), static_cast<int>(bytes.size())));
    if (!pdf) {
        throw Error(std::format("{} is not a PDF, or is damaged.", name), "Copy it again.");
    }
    if (pdf->is_locked() || !pdf->has_permission(poppler::perm_copy)) {
        throw Error(std::format("{} is an encrypted PDF.", name),
                    "Open it with its password, and save a copy that has none.");
    }
    if (pdf->pages() > pageLimit) {
        throw Error(std::format("{} has over {} pages.", name, pageLimit), "Split it.");
    }
    Document document;
    int blank = 0;
    for (int number = 0; number < pdf->pages(); ++number) {
        throwIfStopped(stop);
        const std::unique_ptr<poppler::page> page(pdf->create_page(number));
        Section section{.place = std::format("page {}", number + 1),
                        .text = page ? textOf(*page) : ""};
        // A scanner may stamp a page number on a page that is otherwise a picture.
        if (std::ranges::none_of(section.text, [](unsigned char byte) { return byte >= 'A'; })) {
            ++blank;
            continue;
        }
        if (!document.sections.empty()) {
            joinAcrossPages(document.sections.back(), section);
        }
        document.sections.push_back(std::move(section));
    }
    if (document.sections.empty()) {
        throw Error(std::format("{} is a scanned PDF: its pages hold no text.", name),
                    "Run text recognition (OCR) on it.");
    }
    if (blank > 0) {
        document.omission = std::format(
            "There is no text on {} of its {} pages, which may be scans.", blank, pdf->pages());
    }
    return document;
}

} // namespace cebag::documents
