#include "core/imaging/dicom/toolkit.h"

#include <dcmtk/dcmdata/dctag.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmjpeg/djdecode.h>
#include <dcmtk/dcmjpls/djdecode.h>
#include <dcmtk/oflog/appender.h>
#include <dcmtk/oflog/oflog.h>
#include <dcmtk/oflog/spi/logevent.h>

#include <mutex>
#include <string_view>
#include <utility>

namespace cebag::dicom {

namespace {

namespace logging = dcmtk::log4cplus;

thread_local std::vector<std::string> warnings;

/// The log is the only place where DCMTK's codecs say that they filled in missing pixels.
class WarningCollector : public logging::Appender { // NOLINT(misc-multiple-inheritance): its base's
public:
    ~WarningCollector() override { destructorImpl(); }
    void close() override {}

protected:
    void append(const logging::spi::InternalLoggingEvent& event) override {
        if (warnings.size() < 100) {
            warnings.emplace_back(event.getMessage().c_str());
        }
    }
};

/// "SOPClassUID" becomes "SOP Class UID".
std::string inWords(std::string_view keyword) {
    if (constexpr std::string_view retired = "RETIRED_"; keyword.starts_with(retired)) {
        keyword.remove_prefix(retired.size());
    }
    const auto isBetween = [&](std::size_t i, char first, char last) {
        return i < keyword.size() && keyword[i] >= first && keyword[i] <= last;
    };
    std::string words;
    for (std::size_t i = 0; i < keyword.size(); ++i) {
        const bool endsPlural = keyword.substr(i) == "Ds"; // "IDs", "UIDs"
        if (i > 0 && isBetween(i, 'A', 'Z') && !endsPlural &&
            (isBetween(i - 1, 'a', 'z') || isBetween(i + 1, 'a', 'z'))) {
            words += ' ';
        }
        words += keyword[i];
    }
    return words;
}

} // namespace

void prepareToolkit() {
    static std::once_flag once;
    std::call_once(once, [] {
        OFLog::configure(OFLogger::WARN_LOG_LEVEL);
        logging::Logger root = logging::Logger::getRoot();
        root.removeAllAppenders();
        root.addAppender(logging::SharedAppenderPtr(new WarningCollector));
        // Colours stay as they are stored, so that all codecs share one conversion.
        DJDecoderRegistration::registerCodecs(EDC_never, EUC_never, EPC_colorByPixel);
        DJLSDecoderRegistration::registerCodecs(EJLSUC_never, EJLSPC_colorByPixel);
    });
}

std::vector<std::string> takeToolkitWarnings() {
    return std::exchange(warnings, {});
}

DictionaryEntry lookUp(std::uint32_t key, const std::string& creator) {
    prepareToolkit();
    DcmTag tag(DcmTagKey(static_cast<Uint16>(key >> 16U), static_cast<Uint16>(key)),
               creator.empty() ? nullptr : creator.c_str());
    const std::string_view keyword = tag.getTagName();
    if (keyword == DcmTag_ERROR_TagName) {
        return {"", "UN"};
    }
    return {inWords(keyword), tag.getVR().getValidVRName(), tag.getEVR() == EVR_xs};
}

std::string nameOfUid(const std::string& uid) {
    return inWords(dcmFindNameOfUID(uid.c_str(), ""));
}

} // namespace cebag::dicom
