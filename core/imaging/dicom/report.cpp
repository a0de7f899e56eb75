#include "core/imaging/dicom/report.h"

#include "core/imaging/dicom/character_sets.h"
#include "core/imaging/dicom/flaw.h"
#include "core/imaging/report.h"

#include <dcmtk/dcmdata/dcuid.h>

namespace cebag::dicom {

namespace {

bool holdsPdf(const DicomFile& file) {
    return file.sopClass() == UID_EncapsulatedPDFStorage;
}

/// Writes a structured report's tree as lines of text.
class Transcriber {
public:
    explicit Transcriber(const Item& root)
        : characterSets_(root[DCM_SpecificCharacterSet].text()) {}

    // NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth
    void addChildren(const Item& parent, bool inSection = false) {
        const bool underHeading = parent[DCM_ValueType].text() == "CONTAINER";
        for (const Item& item : parent[DCM_ContentSequence].items()) {
            const std::string_view relation = item[DCM_RelationshipType].text();
            if (relation == "HAS OBS CONTEXT") {
                continue;
            }
            // A side or a size belongs in the sentence of the finding that has it.
            const bool qualifies = !underHeading && relation != "CONTAINS";
            if (const std::string words = wordsOf(item); !words.empty()) {
                // As items of a list, so that a heading such as "Left lung" covers them all.
                const char* const start = inSection && !words.ends_with(':') ? "\n- " : "\n\n";
                const char* const joint = qualifies ? ", " : start;
                text_ += (text_.empty() ? "" : joint) + words;
            }
            addChildren(item, true);
        }
    }

    const std::string& text() const { return text_; }

private:
    std::string decoded(const Element& element) const {
        return utf8Of(element.text(), characterSets_);
    }

    std::string meaningOf(const Element& code) const {
        return decoded(code.firstItem()[DCM_CodeMeaning]);
    }

    std::string valueOf(const Item& item) const {
        const std::string_view type = item[DCM_ValueType].text();
        if (type == "TEXT") {
            return decoded(item[DCM_TextValue]);
        }
        if (type == "CODE") {
            return meaningOf(item[DCM_ConceptCodeSequence]);
        }
        const Item measured = item[DCM_MeasuredValueSequence].firstItem();
        const std::string unit =
            decoded(measured[DCM_MeasurementUnitsCodeSequence].firstItem()[DCM_CodeValue]);
        return decoded(measured[DCM_NumericValue]) +
               (unit.empty() || unit == "1" ? "" : ' ' + unit);
    }

    std::string wordsOf(const Item& item) const {
        const std::string name = meaningOf(item[DCM_ConceptNameCodeSequence]);
        if (item[DCM_ValueType].text() == "CONTAINER") {
            return name.empty() ? "" : name + ':';
        }
        const std::string value = valueOf(item);
        return value.empty() || name.empty() ? value : name + ": " + value;
    }

    std::string_view characterSets_;
    std::string text_;
};

DicomReport reportIn(const DicomFile& file) {
    if (!isReport(file)) {
        throw Flaw("is a DICOM file that holds no report.",
                   "Choose the study's structured report or encapsulated PDF.");
    }
    if (holdsPdf(file)) {
        return {true, std::string(file.dataSet()[DCM_EncapsulatedDocument].bytes)};
    }
    Transcriber transcriber(file.dataSet());
    transcriber.addChildren(file.dataSet());
    return {false, transcriber.text()};
}

} // namespace

bool isReport(const DicomFile& file) {
    // A dose record and a list of key images have the same tree, and no findings.
    const std::string kind = file.sopClass();
    return holdsPdf(file) || (file.dataSet()[DCM_ValueType].text() == "CONTAINER" &&
                              kind != UID_XRayRadiationDoseSRStorage &&
                              kind != UID_KeyObjectSelectionDocumentStorage);
}

} // namespace cebag::dicom

namespace cebag {

std::optional<DicomReport> readDicomReport(const File& file) {
    std::unique_ptr<Contents> contents = file.open();
    std::string start = contents->read(0, dicom::startSize);
    if (!dicom::isDicom(start)) {
        return std::nullopt;
    }
    return dicom::naming(file.path().string(), [&] {
        return dicom::reportIn(dicom::DicomFile(std::move(contents), std::move(start)));
    });
}

} // namespace cebag
