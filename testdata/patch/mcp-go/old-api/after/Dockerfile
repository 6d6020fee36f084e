FROM golang:1.25-alpine AS build
COPY . .
RUN go build -o /kiln .
