exports.ErrorCode = { Tide: "The tide is out" };
