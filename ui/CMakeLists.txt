add_subdirectory(figures)

cebag_library(ui
  SOURCES session/model_service.cpp session/preferences.cpp session/workshop.cpp
          widgets/banner.cpp widgets/controls.cpp widgets/dialogs.cpp widgets/heatmap_view.cpp
          widgets/labels.cpp widgets/fields.cpp widgets/threshold_table.cpp widgets/thumbnails.cpp
          viewer/display.cpp viewer/image_panel.cpp viewer/image_tray.cpp viewer/image_view.cpp
          viewer/marks.cpp viewer/picture.cpp viewer/pyramids.cpp viewer/tag_browser.cpp
          studies/studies.cpp studies/study_browser.cpp studies/sweep.cpp studies/sweep_panel.cpp
          inspect/answer_panel.cpp inspect/case_entry.cpp inspect/case_list.cpp
          inspect/case_table.cpp inspect/case_words.cpp inspect/conversation.cpp
          inspect/evidence_panel.cpp inspect/inspect_page.cpp inspect/review_bar.cpp
          benchmark/benchmark_page.cpp benchmark/compare_tab.cpp benchmark/confusion_panel.cpp
          benchmark/detectors_tab.cpp benchmark/export_dialog.cpp benchmark/methods_panel.cpp
          benchmark/paper_dialog.cpp benchmark/run_box.cpp
          benchmark/plot_view.cpp benchmark/report_exporter.cpp benchmark/run_dialog.cpp
          benchmark/run_entries.cpp benchmark/run_queue.cpp benchmark/run_shelf.cpp
          benchmark/text_table_view.cpp
          risk/assessment_view.cpp risk/risk_bar.cpp risk/risk_page.cpp risk/risk_session.cpp
          audit/audit_export_dialog.cpp audit/audit_form.cpp audit/audit_page.cpp
          audit/audit_session.cpp audit/audit_view.cpp audit/claim_list.cpp audit/claim_text.cpp
          audit/library_bar.cpp audit/review_queue.cpp
          tokens/adviser.cpp tokens/detector_session.cpp tokens/detectors_dialog.cpp
          shell/columns_dialog.cpp shell/exporter.cpp shell/left_out_dialog.cpp
          shell/main_window.cpp shell/mask_dialog.cpp shell/model_dialog.cpp shell/opener.cpp
          shell/protocol_dialog.cpp shell/run_commands.cpp
  PUBLIC cebag_experiment cebag_figures Qt6::Concurrent Qt6::Widgets PRIVATE cebag_files)
set_target_properties(cebag_ui PROPERTIES AUTOMOC ON)
