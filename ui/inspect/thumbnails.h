#pragma once

#include "core/domain/case.h"
#include "core/domain/recent.h"

#include <QObject>
#include <QPixmap>
#include <QThreadPool>

#include <memory>
#include <vector>

namespace cebag::ui {

/// Small pictures of images, made in the background as they are first wanted.
class Thumbnails : public QObject {
    Q_OBJECT

public:
    using Source = std::shared_ptr<const ImageSource>;
    static constexpr int side = 40;

    Thumbnails();

    /// A blank until ready() says otherwise, and for good if the image is broken.
    QPixmap of(const Source& source);

Q_SIGNALS:
    void ready();

private:
    void makeNext();

    QPixmap blank_;
    Recent<Source, QPixmap> made_;
    std::vector<Source> wanted_; ///< The most recently wanted last.
    Source making_;
    QThreadPool pool_;
};

} // namespace cebag::ui
