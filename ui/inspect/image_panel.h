#pragma once

#include "core/imaging/image_cache.h"
#include "core/inference/protocol.h"
#include "ui/session/background.h"

#include <QWidget>

#include <optional>

class QCheckBox;
class QLabel;

namespace cebag::ui {

class ImageView;

/// The current case's image, or what the model sees of it.
class ImagePanel : public QWidget {
    Q_OBJECT

public:
    explicit ImagePanel(std::shared_ptr<ImageCache> images);

    /// The old image goes at once, so that it never stands beside another case's answer.
    void setSource(std::shared_ptr<const ImageSource> source);
    /// Decodes an image that is likely to be shown next.
    void readAhead(const std::shared_ptr<const ImageSource>& source);
    /// Empty while no model is loaded.
    void setRecipe(std::optional<ImageRecipe> recipe, Protocol protocol);

    ImageView& view() const { return *view_; }
    void toggleModelView();
    /// How the picture differs from the image as it was opened; empty if it does not.
    QString caption() const;

private:
    bool showsModelView() const;
    void reload();

    std::shared_ptr<ImageCache> images_;
    std::shared_ptr<const ImageSource> source_;
    std::optional<ImageRecipe> recipe_;
    Protocol protocol_;
    Latest loads_;
    ImageView* view_;
    QLabel* name_;
    QCheckBox* modelView_;
    QThreadPool pool_;
};

} // namespace cebag::ui
