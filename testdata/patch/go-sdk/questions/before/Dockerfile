FROM golang:1.23-alpine
COPY . .
RUN go build -o /depot .
