#include "ui/inspect/image_panel.h"

#include "ui/figures/convert.h"
#include "ui/widgets/image_view.h"
#include "ui/widgets/labels.h"

#include <QCheckBox>
#include <QGridLayout>

namespace cebag::ui {

ImagePanel::ImagePanel(std::shared_ptr<ImageCache> images)
    : images_(std::move(images)),
      view_(new ImageView),
      name_(new ElidedLabel(Qt::ElideMiddle)),
      modelView_(new QCheckBox(tr("What the model sees"))) {
    name_->setForegroundRole(QPalette::PlaceholderText);
    modelView_->setToolTip(
        tr("The image after the model's own resizing, at the resolution that it gets"));
    modelView_->setEnabled(false);
    view_->setMessage(tr("Open an image from the File menu, or drop one here."));

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(view_, 0, 0, 1, 2);
    layout->addWidget(name_, 1, 0);
    layout->addWidget(modelView_, 1, 1);
    layout->setColumnStretch(0, 1);
    connect(modelView_, &QCheckBox::toggled, this, &ImagePanel::reload);
}

void ImagePanel::setSource(std::shared_ptr<const ImageSource> source) {
    if (source != source_ || !view_->image()) {
        source_ = std::move(source);
        name_->setText(qString(shortName(*source_)));
        view_->setMessage({});
        reload();
    }
}

void ImagePanel::readAhead(const std::shared_ptr<const ImageSource>& source) {
    // A broken image is reported when it is shown.
    pool_.start([images = images_, source] { attempt([&] { return images->get(source); }); });
}

void ImagePanel::setRecipe(std::optional<ImageRecipe> recipe, Protocol protocol) {
    recipe_ = recipe;
    protocol_ = std::move(protocol);
    modelView_->setEnabled(recipe_.has_value());
    if (modelView_->isChecked()) {
        reload();
    }
}

void ImagePanel::toggleModelView() {
    modelView_->click();
}

bool ImagePanel::showsModelView() const {
    return recipe_ && modelView_->isChecked();
}

QString ImagePanel::caption() const {
    QStringList sentences;
    if (showsModelView()) {
        sentences.append(tr("Shown as resized for the model."));
    }
    if (view_->isAdjusted()) {
        sentences.append(tr("Adjusted for display; the model saw it unadjusted."));
    }
    return sentences.join(' ');
}

void ImagePanel::reload() {
    if (!source_) {
        return;
    }
    // Images that were stepped past before their turn came are not worth decoding.
    pool_.clear();
    const auto load = [images = images_, source = source_, protocol = protocol_,
                       recipe = showsModelView() ? recipe_ : std::nullopt] {
        const std::shared_ptr<const Image> image = images->get(source);
        return pyramidOf(
            recipe ? std::make_shared<const Image>(mosaicOf(viewsOf(*image, *recipe, protocol)))
                   : image);
    };
    const auto show = [this, number = loads_.next()](const Result<Pyramid>& pyramid) {
        if (!loads_.is(number)) {
            return;
        }
        if (pyramid.ok()) {
            view_->setImage(pyramid.value());
        } else {
            view_->setMessage(
                qString(pyramid.error().cause() + "\n\n" + pyramid.error().nextStep()));
        }
    };
    inBackground(this, load, show, &pool_);
}

} // namespace cebag::ui
