#include "core/imaging/dicom/instance.h"

#include "core/imaging/dicom/character_sets.h"
#include "core/imaging/dicom/flaw.h"
#include "core/imaging/dicom/fragments.h"
#include "core/imaging/dicom/report.h"
#include "core/imaging/formats.h"

#include <cmath>

namespace cebag::dicom {

namespace {

std::optional<int> wholeNumber(const Element& element) {
    const std::optional<double> number = element.number();
    return number && std::abs(*number) < 2e9 ? std::optional(static_cast<int>(*number))
                                             : std::nullopt;
}

/// Old files write "1993.08.22".
std::string dateOf(std::string_view text) {
    std::string digits(text);
    std::erase(digits, '.');
    if (digits.size() != 8 || digits.find_first_not_of("0123456789") != std::string::npos) {
        return {};
    }
    return digits.insert(6, "-").insert(4, "-");
}

Sweep sweepOf(const FunctionalGroups& groups, int frame) {
    const Item& dataSet = groups.dataSet();
    const auto binary = [&](const DcmTagKey& group, const DcmTagKey& key) {
        const double value = groups.find(frame, group)[key].value<double>().value_or(0);
        return std::isfinite(value) ? value : 0;
    };
    const auto time = groups.find(frame, DCM_FrameContentSequence)[DCM_TemporalPositionIndex]
                          .value<std::uint32_t>();
    return {
        time ? *time : dataSet[DCM_TemporalPositionIdentifier].number().value_or(0),
        dataSet[DCM_EchoNumbers].number().value_or(0),
        dataSet[DCM_EchoTime].number().value_or(binary(DCM_MREchoSequence, DCM_EffectiveEchoTime)),
        binary(DCM_MRDiffusionSequence, DCM_DiffusionBValue),
        dataSet[DCM_AcquisitionNumber].number().value_or(0)};
}

/// Without its frames.
Instance headerOf(const Item& dataSet) {
    const std::string_view characterSets = dataSet[DCM_SpecificCharacterSet].text();
    const auto text = [&](const DcmTagKey& key) {
        constexpr std::size_t longest = 1000; // Far over what the standard allows.
        return utf8Of(dataSet[key].text().substr(0, longest), characterSets);
    };
    Instance instance{.series = {.patientName = text(DCM_PatientName),
                                 .patientId = text(DCM_PatientID),
                                 .studyUid = text(DCM_StudyInstanceUID),
                                 .studyDate = dateOf(text(DCM_StudyDate)),
                                 .studyDescription = text(DCM_StudyDescription),
                                 .uid = text(DCM_SeriesInstanceUID),
                                 .number = wholeNumber(dataSet[DCM_SeriesNumber]),
                                 .description = text(DCM_SeriesDescription),
                                 .modality = text(DCM_Modality)},
                      .studyTime = text(DCM_StudyTime),
                      .uid = text(DCM_SOPInstanceUID),
                      .number = wholeNumber(dataSet[DCM_InstanceNumber]),
                      .localiser = isLocaliser(dataSet)};
    // Empty groups at the end of a name are optional, so they must not make it another patient's.
    std::string& name = instance.series.patientName;
    name.erase(name.find_last_not_of('=') + 1);
    return instance;
}

std::variant<Instance, SkippedFile> instanceOf(const File& file, const DicomFile& dicom) {
    const Item& dataSet = dicom.dataSet();
    if (isReport(dicom)) {
        return SkippedFile{.path = file.path().string(),
                           .reason = "It holds no image. It is a report, which the audit can use.",
                           .reportOn = headerOf(dataSet).series};
    }
    const PixelFormat format = pixelFormatOf(dicom);
    // Within a zip, the fragments are out of reach without inflating them all.
    if (const auto& pixels = dicom.pixels(); pixels && !pixels->length && !file.isInZip()) {
        const Fragments checked(dicom.contents(), pixels->offset, format.frames);
    }
    Instance instance = headerOf(dataSet);
    const FunctionalGroups groups(dataSet);
    const Source source = file.image();
    for (int frame = 0; frame < format.frames; ++frame) {
        instance.frames.push_back(
            {withFrame(source, frame), planeOf(groups, frame), sweepOf(groups, frame)});
    }
    return instance;
}

} // namespace

std::variant<Instance, SkippedFile> examine(const File& file) {
    const std::string path = file.path().string();
    try {
        std::unique_ptr<Contents> contents = file.open();
        std::string start = contents->read(0, startSize);
        const Format format = formatOf(start);
        if (format == Format::Dicom) {
            return naming(path, [&] {
                return instanceOf(file, DicomFile(std::move(contents), std::move(start)));
            });
        }
        if (format == Format::Unknown) {
            return SkippedFile{path, start.empty() ? "It is empty." : "It is not a DICOM file."};
        }
        return SkippedFile{path,
                           std::format("It is a {} picture, not a DICOM file.", nameOf(format)),
                           file.image()};
    } catch (...) {
        return skippedFor(file.path(), currentError());
    }
}

SkippedFile skippedFor(const std::filesystem::path& path, const Error& error) {
    SkippedFile skipped{path.string(), error.cause()};
    if (skipped.reason.starts_with(skipped.path)) {
        skipped.reason.replace(0, skipped.path.size(), "It");
    }
    return skipped;
}

} // namespace cebag::dicom
