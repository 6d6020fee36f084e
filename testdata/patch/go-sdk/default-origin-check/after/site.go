package main

import "net/http"

type site struct {
	handler http.Handler
}
