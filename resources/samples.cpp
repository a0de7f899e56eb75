#include "resources/samples.h"

#include <QResource>

namespace cebag {

namespace {

std::shared_ptr<const ImageSource> embedded(const char* file, const char* name) {
    return std::make_shared<const ImageSource>(ImageSource{
        name, [file] {
            return QResource(QString(":/samples/") + file).uncompressedData().toStdString();
        }});
}

} // namespace

// The references are model-written, from the images and their published descriptions.
Dataset sampleCases() {
    const auto retina = embedded("retina.jpg", "Fundus photograph (Mikael Häggström, CC0)");
    const auto colon = embedded("ihc.png", "Immunohistochemistry (CMMI, no known copyright)");
    const auto phantom = embedded("phantom.png", "Shepp-Logan phantom (scikit-image)");
    return {"Samples",
            {{"1",
              {retina},
              "Where is the optic disc?",
              "At the left of the image, nasal to the macula",
              "",
              false},
             {"2", {retina}, "Is there a retinal haemorrhage?", "No", "", true},
             {"3", {colon}, "What tissue is shown?", "Colonic glands", "", false},
             {"4",
              {colon},
              "Which stain was used?",
              "Immunohistochemistry with DAB and a haematoxylin counterstain",
              "",
              false},
             {"5", {phantom}, "Is this a scan of a real patient?", "No", "", true}}};
}

} // namespace cebag
