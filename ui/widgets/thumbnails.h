#pragma once

#include "core/domain/image_source.h"
#include "core/domain/recent.h"

#include <QIcon>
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
    static constexpr int side = 40;

    Thumbnails();

    /// A blank until ready() says otherwise, and for good if the image is broken.
    QIcon of(const Source& source);

Q_SIGNALS:
    void ready();

private:
    void makeNext();

    QPixmap blank_;
    Recent<Source, QIcon> made_;
    std::vector<Source> wanted_; ///< The most recently wanted last.
    Source making_;
    QThreadPool pool_;
};

} // namespace cebag::ui
