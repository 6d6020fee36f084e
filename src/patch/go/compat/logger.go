package helpers

import (
	"context"
	"log/slog"
	"slices"
	"strings"
)

// printfLogger is the logger that mcp-go took before v0.55.0.
type printfLogger interface {
	Infof(format string, v ...any)
	Errorf(format string, v ...any)
}

// printfHandler is a slog.Handler that writes to a printfLogger.
type printfHandler struct {
	logger printfLogger
	attrs  []slog.Attr
}

func slogTo(logger printfLogger) *slog.Logger {
	return slog.New(printfHandler{logger: logger})
}

func (h printfHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (h printfHandler) Handle(_ context.Context, record slog.Record) error {
	record = record.Clone()
	record.AddAttrs(h.attrs...)
	words := []string{record.Message}
	for attr := range record.Attrs {
		words = append(words, attr.String())
	}
	if record.Level >= slog.LevelError {
		h.logger.Errorf("%s", strings.Join(words, " "))
	} else {
		h.logger.Infof("%s", strings.Join(words, " "))
	}
	return nil
}

func (h printfHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return printfHandler{logger: h.logger, attrs: slices.Concat(h.attrs, attrs)}
}

func (h printfHandler) WithGroup(string) slog.Handler {
	return h
}
