FROM golang:1.23-alpine AS build
COPY . .
RUN go build -o /kiln .
