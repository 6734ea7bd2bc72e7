openapi: 3.0.3
info:
  title: Hearth admin API
  version: "1"
  description: |
    Sessions, their variables, the limits and the Python workers of a Hearth server.
    No call creates a session or resets its idle timer. Unknown or repeated fields and query
    parameters are errors. `GET` needs the role `viewer`, and every other method needs `admin`.
  license:
    name: Apache-2.0
    url: https://www.apache.org/licenses/LICENSE-2.0.txt
security:
  - bearer: []
  - {}
paths:
  /api/v1/sessions:
    get:
      operationId: listSessions
      summary: List live sessions, ordered by user id and then by session id
      tags: [Sessions]
      parameters:
        - name: user
          in: query
          description: Only this user's sessions. An empty one names the empty user id.
          allowEmptyValue: true
          schema: {type: string}
          example: ada
        - name: variable
          in: query
          description: Only sessions that hold a variable of this name.
          allowEmptyValue: true
          schema: {type: string}
          example: API_KEY
        - name: fingerprint
          in: query
          description: >-
            Only sessions that hold a value with this fingerprint, in `variable` if that is given.
          schema: {type: string, pattern: "^([0-9a-f]{16})?$"}
          example: 5be1c9a07d3f4e62
        - name: search
          in: query
          description: Only sessions whose user id or session id contains this text, in any case.
          schema: {type: string}
          example: ad
        - name: pageSize
          in: query
          description: 100 if absent or zero, and 1000 if greater than that.
          schema: {type: integer, format: int32, minimum: 0}
          example: 50
        - name: pageToken
          in: query
          description: The `nextPageToken` of the page before.
          schema: {type: string}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SessionPage"}
              example:
                sessions:
                  - userId: ada
                    sessionId: 7c1f0f0e-52a4-4f0b-9d3e-0b6f1a2c8d55
                    startTime: "2026-03-02T09:14:07.120Z"
                    lastAccessTime: "2026-03-02T09:20:41.905Z"
                    runningOperations: 1
                    variableCount: 2
                    totalSizeBytes: 62
                    valid: true
                nextPageToken: ""
        "4XX": {$ref: "#/components/responses/Refused"}
  /api/v1/sessions/{sessionId}:
    delete:
      operationId: closeSession
      summary: Close a session
      description: Its client gets an error at its next call.
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/SessionId"
        - $ref: "#/components/parameters/User"
      responses:
        "204": {description: The session is closed.}
        "404": {$ref: "#/components/responses/NoSuchSession"}
        "4XX": {$ref: "#/components/responses/Refused"}
  /api/v1/sessions/{sessionId}/interrupt:
    post:
      operationId: interruptSession
      summary: Cancel a session's running operations and stop its streaming queries
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/SessionId"
        - $ref: "#/components/parameters/User"
      responses:
        "200":
          description: The operations that were cancelled. The session stays open.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Interruption"}
              example:
                operationIds: [0d9e3b56-6a57-4c1b-8a52-3f4de1b7c990]
        "404": {$ref: "#/components/responses/NoSuchSession"}
        "4XX": {$ref: "#/components/responses/Refused"}
  /api/v1/sessions/{sessionId}/environment:
    get:
      operationId: getEnvironment
      summary: Show a session's variables, and what is wrong with them
      tags: [Environments]
      parameters:
        - $ref: "#/components/parameters/SessionId"
        - $ref: "#/components/parameters/User"
      responses:
        "200":
          description: The variables, ordered by name.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Environment"}
              example:
                variables:
                  - {name: API_KEY, sizeBytes: 47, fingerprint: 5be1c9a07d3f4e62}
                  - {name: TZ, sizeBytes: 15, fingerprint: 91c04d7be2a8f315, value: Europe/Lisbon}
                totalSizeBytes: 62
                valid: true
                problems: []
        "404": {$ref: "#/components/responses/NoSuchSession"}
        "4XX": {$ref: "#/components/responses/Refused"}
    delete:
      operationId: clearEnvironment
      summary: Clear all variables, or one of any spelling
      description: >-
        Running queries keep their snapshot. Idle workers that hold a removed value are stopped.
      tags: [Environments]
      parameters:
        - $ref: "#/components/parameters/SessionId"
        - $ref: "#/components/parameters/User"
        - name: name
          in: query
          description: The variable to clear, which may be the empty name. If absent, all are cleared.
          allowEmptyValue: true
          schema: {type: string}
          example: API_KEY
      responses:
        "204": {$ref: "#/components/responses/Cleared"}
        "404": {$ref: "#/components/responses/NoSuchSession"}
        "4XX": {$ref: "#/components/responses/Refused"}
  /api/v1/sessions/{sessionId}/environment/{name}:
    delete:
      operationId: clearVariable
      summary: Clear one variable
      description: For a name that a path cannot hold, such as `..`, use `environment?name=`.
      tags: [Environments]
      parameters:
        - $ref: "#/components/parameters/SessionId"
        - $ref: "#/components/parameters/User"
        - name: name
          in: path
          required: true
          schema: {type: string, minLength: 1}
          example: API_KEY
      responses:
        "204": {$ref: "#/components/responses/Cleared"}
        "404": {$ref: "#/components/responses/NoSuchSession"}
        "4XX": {$ref: "#/components/responses/Refused"}
  /api/v1/limits:
    get:
      operationId: getLimits
      summary: Show the limits in force
      tags: [Limits]
      responses:
        "200": {$ref: "#/components/responses/Limits"}
        "4XX": {$ref: "#/components/responses/Refused"}
    patch:
      operationId: updateLimits
      summary: Change all the given limits or none
      description: The change binds at once, survives a restart and a crash, and deletes no variable.
      tags: [Limits]
      parameters:
        - name: dryRun
          in: query
          description: Changes nothing, and only lists the sessions that would be invalid.
          schema: {type: boolean, default: false}
          example: true
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/LimitsChange"}
            example: {maxVariables: 20}
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/LimitsChange"}
            example: {maxVariables: 20}
      responses:
        "200":
          description: >-
            The limits in force after the call, and the sessions that are invalid under the
            requested ones.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/LimitsInForce"
                  - {type: object, required: [invalidSessions]}
              example:
                maxVariables: 20
                maxNameLength: 512
                maxTotalSizeBytes: 131072
                configured: {maxVariables: 100, maxNameLength: 512, maxTotalSizeBytes: 131072}
                invalidSessions:
                  - {userId: ada, sessionId: 7c1f0f0e-52a4-4f0b-9d3e-0b6f1a2c8d55}
        "4XX": {$ref: "#/components/responses/Refused"}
        "500": {$ref: "#/components/responses/NotStored"}
    delete:
      operationId: resetLimits
      summary: Go back to the configured limits
      tags: [Limits]
      responses:
        "200": {$ref: "#/components/responses/Limits"}
        "4XX": {$ref: "#/components/responses/Refused"}
        "500": {$ref: "#/components/responses/NotStored"}
  /api/v1/workers:
    get:
      operationId: listWorkers
      summary: List the Python workers of each executor
      tags: [Workers]
      responses:
        "200":
          description: What each executor last reported.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Workers"}
              example:
                executors:
                  - executorId: driver
                    warmStarts: 41
                    coldStarts: 1
                    evictions: 6
                    workers:
                      - userId: ada
                        sessionId: 7c1f0f0e-52a4-4f0b-9d3e-0b6f1a2c8d55
                        pid: 48211
                        state: busy
                        memoryBytes: 183500800
                        busyMillis: 12840
        "4XX": {$ref: "#/components/responses/Refused"}
  /api/v1/identity:
    get:
      operationId: getIdentity
      summary: Tell the caller who it is
      tags: [Identity]
      responses:
        "200":
          description: The caller's user and roles.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Identity"}
              example: {user: ops, roles: [admin]}
        "4XX": {$ref: "#/components/responses/Refused"}
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: From `bin/hearth token` or the OIDC provider. Not needed if neither is set up.
  parameters:
    SessionId:
      name: sessionId
      in: path
      required: true
      schema: {type: string, minLength: 1}
      example: 7c1f0f0e-52a4-4f0b-9d3e-0b6f1a2c8d55
    User:
      name: user
      in: query
      required: true
      description: The session's user id. An empty one names the empty user id.
      allowEmptyValue: true
      schema: {type: string}
      example: ada
  responses:
    Cleared:
      description: The variable or variables are gone, or were not set.
    Limits:
      description: The limits in force.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/LimitsInForce"}
          example:
            maxVariables: 100
            maxNameLength: 512
            maxTotalSizeBytes: 131072
            configured: {maxVariables: 100, maxNameLength: 512, maxTotalSizeBytes: 131072}
    NoSuchSession:
      description: That user has no such live session.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Error"}
          example:
            type: about:blank
            title: Not Found
            status: 404
            detail: sessionId names no live session of the user 'ada'
            field: sessionId
    Refused:
      description: >-
        The request is malformed (400), has no good token (401), lacks the role (403), or has a
        body that is too large (413) or not JSON (415).
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Error"}
          example:
            type: about:blank
            title: Bad Request
            status: 400
            detail: maxVariables must not be negative
            field: maxVariables
    NotStored:
      description: The limits file could not be written, and the limits are as they were.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Error"}
          example:
            type: about:blank
            title: Internal Server Error
            status: 500
            detail: The limits could not be stored, so they are unchanged. The server's log says why.
  schemas:
    SessionPage:
      type: object
      required: [sessions, nextPageToken]
      properties:
        sessions:
          type: array
          items: {$ref: "#/components/schemas/Session"}
        nextPageToken: {type: string, description: Empty on the last page.}
    Session:
      type: object
      required: [userId, sessionId, startTime, lastAccessTime, runningOperations, variableCount,
                 totalSizeBytes, valid]
      properties:
        userId: {type: string}
        sessionId: {type: string}
        startTime: {type: string, format: date-time}
        lastAccessTime: {type: string, format: date-time}
        runningOperations:
          type: integer
          format: int32
          description: Queries and commands that have not ended, and active streaming queries.
        variableCount: {type: integer, format: int32}
        totalSizeBytes: {type: integer, format: int64}
        valid: {type: boolean, description: False if queries that need Python are refused.}
    SessionName:
      type: object
      required: [userId, sessionId]
      properties:
        userId: {type: string}
        sessionId: {type: string}
    Interruption:
      type: object
      required: [operationIds]
      properties:
        operationIds:
          type: array
          items: {type: string}
    Environment:
      type: object
      required: [variables, totalSizeBytes, valid, problems]
      properties:
        variables:
          type: array
          items: {$ref: "#/components/schemas/Variable"}
        totalSizeBytes: {type: integer, format: int64}
        valid: {type: boolean}
        problems:
          type: array
          items: {$ref: "#/components/schemas/Problem"}
    Variable:
      type: object
      required: [name, sizeBytes, fingerprint]
      properties:
        name: {type: string}
        sizeBytes:
          type: integer
          format: int64
          description: The UTF-8 length of the name and the value.
        fingerprint:
          type: string
          pattern: "^[0-9a-f]{16}$"
          description: A keyed hash of the value alone, which survives a restart.
        value:
          type: string
          description: Present only if the name matches `hearth.admin.visible-names`.
    Problem:
      type: object
      required: [condition, message]
      properties:
        condition: {type: string, description: The Spark error condition.}
        name:
          type: string
          description: The variable at fault, unless the problem is with the environment as a whole.
        message: {type: string}
    LimitsChange:
      type: object
      description: A limit that is absent stays as it is. Limits are inclusive.
      additionalProperties: false
      properties:
        maxVariables: {type: integer, format: int32, minimum: 0, maximum: 2147483647}
        maxNameLength: {type: integer, format: int32, minimum: 0, maximum: 2147483647}
        maxTotalSizeBytes: {type: integer, format: int64, minimum: 0}
    Limits:
      type: object
      required: [maxVariables, maxNameLength, maxTotalSizeBytes]
      properties:
        maxVariables: {type: integer, format: int32, minimum: 0}
        maxNameLength: {type: integer, format: int32, minimum: 0}
        maxTotalSizeBytes: {type: integer, format: int64, minimum: 0}
    LimitsInForce:
      allOf:
        - $ref: "#/components/schemas/Limits"
        - type: object
          required: [configured]
          properties:
            configured: {$ref: "#/components/schemas/Limits"}
            invalidSessions:
              type: array
              description: Only in the answer to `PATCH`.
              items: {$ref: "#/components/schemas/SessionName"}
    Workers:
      type: object
      required: [executors]
      properties:
        executors:
          type: array
          items: {$ref: "#/components/schemas/Executor"}
    Executor:
      type: object
      required: [executorId, warmStarts, coldStarts, evictions, workers]
      properties:
        executorId: {type: string}
        warmStarts:
          type: integer
          format: int64
          description: Workers forked from a process that had already imported PySpark.
        coldStarts:
          type: integer
          format: int64
          description: Workers that had to wait for a new interpreter.
        evictions:
          type: integer
          format: int64
          description: Idle workers that were stopped for the cap or for the idle time.
        workers:
          type: array
          items: {$ref: "#/components/schemas/Worker"}
    Worker:
      type: object
      required: [pid, state, memoryBytes, busyMillis]
      properties:
        userId: {type: string, description: Absent if the worker serves no session.}
        sessionId: {type: string, description: Absent if the worker serves no session.}
        pid: {type: integer, format: int64}
        state: {type: string, description: "`busy` or `idle`. Later versions may add states."}
        memoryBytes:
          type: integer
          format: int64
          description: Resident memory, including the pages that it shares with other workers.
        busyMillis: {type: integer, format: int64, description: The sum over its life.}
    Identity:
      type: object
      required: [user, roles]
      properties:
        user: {type: string}
        roles:
          type: array
          items: {type: string}
    Error:
      type: object
      description: RFC 9457 problem details.
      required: [title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer, format: int32}
        detail: {type: string}
        field: {type: string, description: The field or parameter at fault.}
