#include "core/imaging/dicom/technical_tags.h"

#include "core/imaging/dicom/toolkit.h"

namespace cebag::dicom {

namespace {

template <typename Value>
bool isAmong(const Value& value, std::initializer_list<Value> list) {
    return std::ranges::find(list, value) != list.end();
}

/// The numbers of the acquisition, the geometry, the pixels and nuclear medicine are settings and
/// measures. Those of other groups include weight, GPS positions and dates of a kind.
bool isInTechnicalGroup(const Element& element) {
    return isAmong<std::uint32_t>(element.key >> 16U, {0x0018, 0x0020, 0x0028, 0x0054});
}

bool isTechnicalCode(const Element& element) {
    static const std::vector<DcmTagKey> codes{DCM_SpecificCharacterSet,
                                              DCM_ImageType,
                                              DCM_FrameType,
                                              DCM_Modality,
                                              DCM_ConversionType,
                                              DCM_PresentationIntentType,
                                              DCM_PixelPresentation,
                                              DCM_VolumetricProperties,
                                              DCM_BodyPartExamined,
                                              DCM_ScanningSequence,
                                              DCM_SequenceVariant,
                                              DCM_ScanOptions,
                                              DCM_MRAcquisitionType,
                                              DCM_AngioFlag,
                                              DCM_InPlanePhaseEncodingDirection,
                                              DCM_RotationDirection,
                                              DCM_PatientPosition,
                                              DCM_ViewPosition,
                                              DCM_DetectorType,
                                              DCM_PatientOrientation,
                                              DCM_Laterality,
                                              DCM_ImageLaterality,
                                              DCM_FrameLaterality,
                                              DCM_PhotometricInterpretation,
                                              DCM_BurnedInAnnotation,
                                              DCM_RecognizableVisualFeatures,
                                              DCM_PixelIntensityRelationship,
                                              DCM_VOILUTFunction,
                                              DCM_LossyImageCompression,
                                              DCM_LossyImageCompressionMethod,
                                              DCM_CorrectedImage,
                                              DCM_Units,
                                              DCM_DecayCorrection,
                                              DCM_PresentationLUTShape,
                                              DCM_PatientIdentityRemoved};
    const auto isCode = [](std::string_view value) {
        return value.size() <= 16 &&
               value.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ ") ==
                   std::string_view::npos;
    };
    return std::ranges::find(codes, element.key, &DcmTagKey::hash) != codes.end() &&
           std::ranges::all_of(valuesIn(element.text()), isCode);
}

} // namespace

bool isTechnical(const Element& element, std::string_view standardVr) {
    const auto isBinary = [](std::string_view vr) {
        return isAmong<std::string_view>(vr, {"US", "SS", "UL", "SL", "FL", "FD", "AT"});
    };
    if ((element.key >> 16U) % 2 == 1) {
        return false;
    }
    if (isBinary(standardVr)) {
        return isInTechnicalGroup(element) && (element.vr.empty() || isBinary(element.vr));
    }
    if (standardVr == "DS" || standardVr == "IS") {
        return isInTechnicalGroup(element) && (element.text().empty() || element.number());
    }
    if (standardVr == "UI") {
        return !nameOfUid(std::string(element.text())).empty();
    }
    return standardVr == "CS" && isTechnicalCode(element);
}

} // namespace cebag::dicom
