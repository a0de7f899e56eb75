#include "core/documents/document.h"

#include "core/documents/formats.h"
#include "core/imaging/report.h"
#include "core/tables/names.h"
#include "core/tables/table.h"
#include "core/text/unicode.h"

#include <format>

namespace cebag {

namespace {

constexpr std::uintmax_t pdfLimit = 500'000'000;

Document ofText(std::string text) {
    Document document;
    document.sections.emplace_back().text = std::move(text);
    return document;
}

Document byKind(const File& file, const std::stop_token& stop) {
    const std::string name = file.path().string();
    const std::string extension = folded(file.path().extension().string());
    if (const std::optional<DicomReport> report = readDicomReport(file)) {
        return report->isPdf ? documents::readPdf(report->content, name, stop)
                             : ofText(report->content);
    }
    if (extension == ".pdf") {
        return documents::readPdf(file.read(pdfLimit), name, stop);
    }
    if (extension == ".md" || extension == ".markdown") {
        return documents::readMarkdown(readText(file));
    }
    if (extension == ".txt" || extension == ".text") {
        return ofText(readText(file));
    }
    if (isNamedTable(file.path())) {
        return documents::readRows(file, stop);
    }
    throw Error(std::format("{} is not PDF, Markdown, text, a table or a DICOM report.", name),
                "Save it as one of those.");
}

} // namespace

Document readDocument(const File& file, const std::stop_token& stop) {
    Document document = byKind(file, stop);
    std::erase_if(document.sections,
                  [](const Section& section) { return trimmed(section.text).empty(); });
    if (document.sections.empty()) {
        throw Error(std::format("{} holds no text.", file.path().string()),
                    "Check that it is the right file.");
    }
    return document;
}

std::string withReports(std::string text, std::span<const std::filesystem::path> files) {
    for (const std::filesystem::path& file : files) {
        const Document document = readDocument(fileAt(file));
        if (!document.omission.empty()) {
            throw Error(
                std::format("{} cannot be read whole. {}", file.string(), document.omission),
                "Type or paste the report instead.");
        }
        for (const Section& section : document.sections) {
            text += std::format("{}{}{}", text.empty() ? "" : "\n\n",
                                section.title.empty() ? "" : section.title + ":\n",
                                trimmed(section.text));
        }
    }
    return text;
}

} // namespace cebag
